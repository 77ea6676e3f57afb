import { nameOf, type IssueKey, type Need } from '@org/scheduler/rules';
import type { Finish } from '../protocol.ts';
import { sendCard } from './cards.ts';
import { slotsOf, type Entry, type Member, type State } from './state.ts';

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
  if (member.isDraining && slots.hostOf(key) === member.name) slots.release(key);
  const isGranted = slots.take(key, member.name, need);
  if (isGranted) entryOf(state, key).home = member.name;
  member.orders.push({ kind: 'slot', key, isGranted });
}

export function finishPass(state: State, member: Member, finish: Finish, now: number): void {
  const { key, outcome, pause, home, note } = finish;
  const standing = member.passes[nameOf(key)];
  delete member.passes[nameOf(key)];
  // What such a pass has put on its own board is wrong.
  if (standing === 'lost') return sendCard(member, key);

  const entry = entryOf(state, key);
  const slots = slotsOf(state);
  if (outcome !== 'queued') slots.release(key);
  if (outcome === 'elsewhere') entry.home = home;
  else entry.last = { host: member.name, until: now + member.handoverMs };
  entry.retries = pause.retries;
  entry.isImminent = pause.isImminent;

  const isOwed = standing === 'leftover' || outcome === 'elsewhere' || (outcome === 'queued' && !slots.isWaiting(key));
  if (isOwed) hint(state, key);
  else if (pause.delayMs !== undefined) entry.dueAt ??= now + pause.delayMs;
  if (note === undefined) return;
  // With no poller there is nobody to tell, and the next one lists every issue.
  state.members.find(({ polls }) => polls.includes(key.repo))?.orders.push({ kind: 'note', key, note });
}

export function forgetResting(state: State): void {
  const slots = slotsOf(state);
  const resting = Object.values(state.issues).filter(
    (entry) => entry.dueAt === undefined && !slots.isWaiting(entry) && !runnerOf(state, entry),
  );
  const oldestFirst = resting.toSorted((a, b) => (a.last?.until ?? 0) - (b.last?.until ?? 0));
  for (const entry of oldestFirst.slice(0, -MAX_RESTING)) delete state.issues[nameOf(entry)];
}
