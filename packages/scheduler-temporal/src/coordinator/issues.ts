import { nameOf, type IssueKey, type Need } from '@org/scheduler/rules';
import type { Finish } from '../protocol.ts';
import { sendCard } from './cards.ts';
import { tellPoller } from './polls.ts';
import { slotsOf, type Entry, type Member, type State } from './state.ts';
import { noteReading } from './trouble.ts';

/** An issue whose home has been forgotten finds it again, at the price of one pass. */
const MAX_RESTING = 2000;

export function entryOf({ issues }: State, { repo, issue }: IssueKey): Entry {
  return (issues[nameOf({ repo, issue })] ??= { repo, issue, retries: 0, isImminent: false });
}

export function hint(state: State, key: IssueKey): void {
  entryOf(state, key).dueAt = 0;
}

export function runnerOf({ members }: State, key: IssueKey): Member | undefined {
  const name = nameOf(key);
  return members.find(({ passes }) => name in passes);
}

export function askForSlot(state: State, member: Member, key: IssueKey, need: Need): void {
  const slots = slotsOf(state);
  const entry = entryOf(state, key);
  const mayStart = !member.isDraining || need.hasUnpushed === true;
  if (!mayStart && slots.hostOf(key) === member.name) slots.release(key);
  if (!mayStart && slots.hostOf(key) === undefined) slots.enqueue(key, need);
  const isGranted = mayStart && slots.take(key, member.name, need);
  entry.hasUnpushed = need.hasUnpushed;
  if (isGranted || need.hasUnpushed) entry.home = member.name;
  member.orders.push({ kind: 'slot', key, isGranted });
}

export function finishPass(state: State, member: Member, finish: Finish, now: number): void {
  const { key, outcome, pause, isUnread, home, note } = finish;
  const standing = member.passes[nameOf(key)];
  delete member.passes[nameOf(key)];
  // What such a pass has put on its own board is wrong.
  if (standing === 'lost') return sendCard(member, key);

  const entry = entryOf(state, key);
  const slots = slotsOf(state);
  if (outcome !== 'queued') slots.release(key);
  if (outcome === 'elsewhere') entry.home = home;
  else entry.last = { host: member.name, until: now + member.handoverMs };
  if (outcome !== 'elsewhere') entry.retries = pause.retries;
  if (outcome !== 'queued') entry.hasUnpushed = undefined;
  // Any other retry may have read nothing, and shows neither.
  if (outcome !== 'retry' || isUnread !== undefined) noteReading(state, member, key.repo, !isUnread, now);
  entry.isImminent = pause.isImminent;

  const isOwed = standing === 'leftover' || outcome === 'elsewhere' || (outcome === 'queued' && !slots.isWaiting(key));
  if (isOwed) hint(state, key);
  else if (pause.delayMs !== undefined) entry.dueAt ??= now + pause.delayMs;
  if (note !== undefined) tellPoller(state, key.repo, { kind: 'note', key, note });
}

export function forgetResting(state: State): void {
  const slots = slotsOf(state);
  const resting = Object.values(state.issues).filter(
    (entry) => entry.dueAt === undefined && !slots.isWaiting(entry) && !runnerOf(state, entry),
  );
  const oldestFirst = resting.toSorted((a, b) => (a.last?.until ?? 0) - (b.last?.until ?? 0));
  for (const entry of oldestFirst.slice(0, -MAX_RESTING)) delete state.issues[nameOf(entry)];
}
