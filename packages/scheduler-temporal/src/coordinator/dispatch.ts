import { nameOf, type IssueKey } from '@org/scheduler/rules';
import type { View } from '../protocol.ts';
import { entryOf, hint, runnerOf } from './issues.ts';
import { memberNamed, slotsOf, type Entry, type Member, type State } from './state.ts';

/** Gives out whatever can be given out now: polls, slots and passes. */
export function dispatch(state: State, now: number): void {
  if (now >= state.opensAt) {
    assignPolls(state);
    handOutSlots(state, now);
    for (const entry of Object.values(state.issues)) {
      if ((entry.dueAt ?? Infinity) <= now && !runnerOf(state, entry)) startPass(state, entry, now);
    }
  }
  updateViews(state, now);
}

export function handOutSlots(state: State, now: number): void {
  for (const key of slotsOf(state).handOut((waiting) => hostsFor(state, waiting, now))) hint(state, key);
}

/** When time alone next brings something to give out. */
export function nextDispatchAt(state: State, now: number): number {
  const times = [state.opensAt, ...Object.values(state.issues).map(({ dueAt = 0 }) => dueAt)];
  return times.reduce((soonest, time) => (time > now ? Math.min(soonest, time) : soonest), Infinity);
}

function assignPolls({ members }: State): void {
  for (const repo of new Set(members.flatMap(({ repos }) => Object.keys(repos)))) {
    if (members.some(({ polls }) => polls.includes(repo))) continue;
    const [poller] = members
      .filter(({ repos, isDraining }) => repo in repos && !isDraining)
      .toSorted((a, b) => a.polls.length - b.polls.length);
    poller?.polls.push(repo);
    poller?.orders.push({ kind: 'poll', repo });
  }
}

function startPass(state: State, entry: Entry, now: number): void {
  const { repo, issue, retries, last } = entry;
  const slots = slotsOf(state);
  const hosts = hostsFor(state, entry, now);
  const reserved = slots.hostOf(entry);
  if (reserved !== undefined && !hosts.includes(reserved)) slots.release(entry);
  const member = memberNamed(state, slots.hostOf(entry) ?? hosts[0]);
  if (!member) return;
  if (last && last.host !== member.name && last.until > now) {
    entry.dueAt = last.until;
    entry.isImminent = true;
    return;
  }
  entry.dueAt = undefined;
  member.passes[nameOf(entry)] = 'granted';
  const up = state.members.filter((one) => isUp(one, repo, now)).map(({ name }) => name);
  member.orders.push({ kind: 'pass', key: { repo, issue }, retries, up });
}

/** The hosts that may have an issue's next pass, best first. */
function hostsFor(state: State, key: IssueKey, now: number): string[] {
  const entry = entryOf(state, key);
  const home = memberNamed(state, entry.home);
  // A draining host keeps an issue through a quick retry, since the commit of its last run may not be pushed yet.
  const isFinishing = entry.isImminent && entry.retries > 0 && entry.last?.host === entry.home;
  if (home && (isUp(home, key.repo, now) || isFinishing)) return key.repo in home.repos ? [home.name] : [];

  // The last host remembers its own writes, which GitHub may not show yet.
  const rank = (member: Member): number =>
    member.name === entry.last?.host ? -1 : Object.keys(member.passes).length / member.slots;
  return state.members
    .filter(({ repos, isDraining }) => key.repo in repos && !isDraining)
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ name }) => name);
}

/** A host that has just started gets a lease's time to reach its repositories. */
function isUp({ isDraining, repos, joinedAt, leaseMs }: Member, repo: string, now: number): boolean {
  return !isDraining && (repo in repos || now < joinedAt + leaseMs);
}

function updateViews(state: State, now: number): void {
  const slots = slotsOf(state);
  const pending = Object.values(state.issues).filter(
    (entry) =>
      ((entry.dueAt ?? Infinity) <= now || entry.isImminent || slots.isWaiting(entry)) && !runnerOf(state, entry),
  );
  const wanted = new Set(pending.flatMap((entry) => hostsFor(state, entry, now)));
  for (const member of state.members) {
    const view: View = {
      hasWork: wanted.has(member.name),
      polledByOthers: state.members.flatMap((other) => (other === member ? [] : other.polls)),
    };
    if (member.view === JSON.stringify(view)) continue;
    member.view = JSON.stringify(view);
    member.orders.push({ kind: 'view', view });
  }
}
