// The rules that issues and pull requests share.
import { findLabel, isPull, itemOf, pullsOf, rowsOn, tipOf } from './lookup.ts';
import { timestamp, type Actor, type Issue, type IssueEvent, type Pull, type StateReason } from './records.ts';
import { badField, unprocessable } from './refusal.ts';
import { actorOf, nextId } from './site.ts';
import type { Store } from './store.ts';

const MAX_TITLE_CODE_POINTS = 256;
const MAX_BODY_CODE_POINTS = 65_536;

export interface ItemText {
  readonly title: string;
  readonly body?: string | null;
}

export interface IssueEdit extends Partial<ItemText> {
  readonly state?: 'open' | 'closed';
  readonly stateReason?: StateReason | null;
}

/** Takes the next number. The caller adds the item to the repository. */
export function newItem(store: Store, by: Actor, text: ItemText): Issue {
  checkText(text);
  store.willChange();
  const now = timestamp();
  return {
    id: nextId(store.site, 'issue'),
    number: ++store.state.lastNumber,
    title: text.title,
    body: text.body ?? null,
    state: 'open',
    stateReason: null,
    author: actorOf(store.site, by),
    labels: [],
    locked: false,
    createdAt: now,
    updatedAt: now,
    closedAt: null,
    closedBy: null,
  };
}

export function editItem(store: Store, by: Actor, number: number, edit: IssueEdit): Issue {
  const item = itemOf(store.state, number);
  const { title = item.title, body = item.body, state = item.state } = edit;
  checkText(edit);
  if (title === item.title && body === item.body && state === item.state) return item;
  const reopenAt = isPull(item) && state === 'open' && item.state === 'closed' ? tipToReopen(store, item) : undefined;

  store.willChange();
  if (title !== item.title) recordEvent(store, by, item, { event: 'renamed', rename: { from: item.title, to: title } });
  Object.assign(item, { title, body, updatedAt: timestamp() });
  if (state !== item.state) setState(store, by, item, state, edit.stateReason);
  if (isPull(item) && reopenAt) moveHead(store, item, reopenAt);
  return item;
}

export function deleteIssue(store: Store, number: number): void {
  const { state } = store;
  if (isPull(itemOf(state, number))) throw unprocessable('PullRequest', 'A pull request cannot be deleted.');
  store.willChange();
  state.deletedNumbers.push(number);
  state.items = state.items.filter((item) => item.number !== number);
  state.comments = state.comments.filter((comment) => comment.number !== number);
  state.events = state.events.filter((event) => event.number !== number);
  state.relations = state.relations.filter((relation) => relation.number !== number && relation.other !== number);
}

export function setLocked(store: Store, number: number, locked: boolean): void {
  const item = itemOf(store.state, number);
  store.willChange();
  Object.assign(item, { locked, updatedAt: timestamp() });
}

/** Comments go with it, and so do the labels that the other repository has too. Gives its new number. */
export function transferIssue(from: Store, number: number, to: Store): number {
  const issue = itemOf(from.state, number);
  const comments = rowsOn(from.state, number, from.state.comments);
  deleteIssue(from, number);
  to.willChange();
  const newNumber = ++to.state.lastNumber;
  const labels = issue.labels.flatMap((name) => findLabel(to.state, name)?.name ?? []);
  to.state.items.push({ ...issue, number: newNumber, labels, updatedAt: timestamp() });
  to.state.comments.push(...comments.map((comment) => ({ ...comment, number: newNumber })));
  from.state.transfers.push({ number, repositoryId: to.state.id, newNumber });
  return newNumber;
}

export function setState(store: Store, by: Actor, item: Issue, to: Issue['state'], reason?: StateReason | null): void {
  const closing = to === 'closed';
  item.state = to;
  item.closedAt = closing ? timestamp() : null;
  item.closedBy = closing ? actorOf(store.site, by) : null;
  if (!isPull(item)) item.stateReason = closing ? (reason ?? 'completed') : 'reopened';
  recordEvent(store, by, item, { event: closing ? 'closed' : 'reopened' });
}

export function recordEvent(
  store: Store,
  by: Actor,
  item: Issue,
  details: Pick<IssueEvent, 'event' | 'label' | 'rename'>,
): void {
  item.updatedAt = timestamp();
  store.state.events.push({
    id: nextId(store.site, 'event'),
    number: item.number,
    actor: actorOf(store.site, by),
    createdAt: item.updatedAt,
    ...details,
  });
}

export function moveHead(store: Store, pull: Pull, sha: string): void {
  store.git.setPullHead(pull.number, sha);
  pull.headSha = sha;
  pull.baseSha = tipOf(store.state, pull.base) ?? pull.baseSha;
  pull.updatedAt = timestamp();
}

export function refuseDuplicate({ state }: Store, head: string, base: string): void {
  if (!pullsOf(state).some((pull) => pull.state === 'open' && pull.head === head && pull.base === base)) return;
  throw unprocessable('PullRequest', `A pull request already exists for ${state.slug.split('/')[0]}:${head}.`);
}

function tipToReopen(store: Store, pull: Pull): string {
  const refuse = (cause: string): Error => unprocessable('PullRequest', `state cannot be changed. ${cause}`);
  if (pull.merged) throw refuse('The pull request has been merged.');
  const tip = tipOf(store.state, pull.head);
  if (!tip) throw refuse(`The ${pull.head} branch has been deleted.`);
  if (!tipOf(store.state, pull.base)) throw refuse(`The ${pull.base} branch has been deleted.`);
  refuseDuplicate(store, pull.head, pull.base);
  return tip;
}

function checkText({ title, body }: Partial<ItemText>): void {
  if (title?.trim() === '') throw badField('Issue', 'title', 'missing_field');
  checkLength('title', title ?? '', MAX_TITLE_CODE_POINTS);
  checkLength('body', body ?? '', MAX_BODY_CODE_POINTS);
}

function checkLength(field: string, text: string, limit: number): void {
  if (Array.from(text).length <= limit) return;
  throw unprocessable('Issue', `${field} is too long (maximum is ${limit} characters)`);
}
