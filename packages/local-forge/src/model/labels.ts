import { newItem, recordEvent, type ItemText } from './items.ts';
import { findLabel, itemOf } from './lookup.ts';
import { sameName, type Actor, type Issue, type Label } from './records.ts';
import { badField, found, Refusal } from './refusal.ts';
import type { Store } from './store.ts';

const MAX_NAME_LENGTH = 50;
const MAX_DESCRIPTION_LENGTH = 100;

export const DEFAULT_LABELS: readonly Label[] = [
  { name: 'bug', color: 'd73a4a', description: "Something isn't working" },
  { name: 'documentation', color: '0075ca', description: 'Improvements or additions to documentation' },
  { name: 'duplicate', color: 'cfd3d7', description: 'This issue or pull request already exists' },
  { name: 'enhancement', color: 'a2eeef', description: 'New feature or request' },
  { name: 'good first issue', color: '7057ff', description: 'Good for newcomers' },
  { name: 'help wanted', color: '008672', description: 'Extra attention is needed' },
  { name: 'invalid', color: 'e4e669', description: "This doesn't seem right" },
  { name: 'question', color: 'd876e3', description: 'Further information is requested' },
  { name: 'wontfix', color: 'ffffff', description: 'This will not be worked on' },
];

export interface NewIssue extends ItemText {
  readonly labels?: readonly string[];
}

export function createLabel(store: Store, fields: Partial<Label> & { name: string }): Label {
  const { name, color = 'ededed', description = '' } = fields;
  const label = { name, color, description };
  check(store, label);
  store.willChange();
  store.state.labels.push(label);
  return label;
}

/** A rename reaches the issues without moving their `updated_at`, and old events keep the old name. */
export function editLabel(store: Store, current: string, edit: Partial<Label>): Label {
  const label = found(findLabel(store.state, current));
  const { name = label.name, color = label.color, description = label.description } = edit;
  check(store, { name, color, description }, label);
  store.willChange();
  for (const item of store.state.items) item.labels = item.labels.map((old) => (old === label.name ? name : old));
  return Object.assign(label, { name, color, description });
}

/** The labels are credited to the author, as a template's are. */
export function createIssue(store: Store, by: Actor, { labels = [], ...text }: NewIssue): Issue {
  checkNames(labels);
  const issue = newItem(store, by, text);
  store.state.items.push(issue);
  addLabels(store, by, issue.number, labels);
  return issue;
}

export function addLabels(store: Store, by: Actor, number: number, names: readonly string[]): void {
  const item = itemOf(store.state, number);
  checkNames(names);
  for (const asked of names) {
    const { name, color } = findLabel(store.state, asked) ?? createLabel(store, { name: asked });
    if (item.labels.includes(name)) continue;
    store.willChange();
    item.labels.push(name);
    recordEvent(store, by, item, { event: 'labeled', label: { name, color } });
  }
}

export function removeLabel(store: Store, by: Actor, number: number, asked: string): void {
  const item = itemOf(store.state, number);
  const label = findLabel(store.state, asked);
  if (!label || !item.labels.includes(label.name)) throw new Refusal(404, 'Label does not exist');
  store.willChange();
  item.labels = item.labels.filter((name) => name !== label.name);
  recordEvent(store, by, item, { event: 'unlabeled', label: { name: label.name, color: label.color } });
}

export function replaceLabels(store: Store, by: Actor, number: number, names: readonly string[]): void {
  const dropped = itemOf(store.state, number).labels.filter((old) => !names.some((name) => sameName(name, old)));
  addLabels(store, by, number, names);
  for (const name of dropped) removeLabel(store, by, number, name);
}

export function checkNames(names: readonly string[]): void {
  if (names.some((name) => name.trim() === '' || name.length > MAX_NAME_LENGTH)) throw badField('Label', 'name');
}

function check(store: Store, label: Label, replacing?: Label): void {
  checkNames([label.name]);
  if (!/^[\da-f]{6}$/i.test(label.color)) throw badField('Label', 'color');
  if (label.description.length > MAX_DESCRIPTION_LENGTH) throw badField('Label', 'description');
  const holder = findLabel(store.state, label.name);
  if (holder && holder !== replacing) throw badField('Label', 'name', 'already_exists');
}
