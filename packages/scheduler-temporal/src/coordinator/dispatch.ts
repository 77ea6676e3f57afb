import { nameOf, type IssueKey } from '@org/scheduler/rules';
import type { View } from '../protocol.ts';
import { entryOf, hint, runnerOf } from './issues.ts';
import { assignPolls } from './polls.ts';
import { memberNamed, slotsOf, type Entry, type Member, type State } from './state.ts';
import { isAiling, isCutOff, needsWitness } from './trouble.ts';

const RETRIES_BEFORE_WITNESS = 3;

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
  const { repo } = key;
  const entry = entryOf(state, key);
  const home = memberNamed(state, entry.home);
  // A draining host keeps an issue through a quick retry, since the commit of its last run may not be pushed yet.
  const isFinishing = entry.hasUnpushed || (entry.isImminent && entry.retries > 0 && entry.last?.host === entry.home);
  const keeps = home && (isUp(home, repo, now) || (isFinishing && !isCutOff(home, repo)));
  const serving = state.members.filter(({ repos, isDraining }) => repo in repos && !isDraining);
  if (keeps) {
    // The witness only reads, and then sends the issue back.
    const isDoubted =
      entry.retries >= RETRIES_BEFORE_WITNESS && entry.last?.host === home.name && needsWitness(home, repo);
    const witness = isDoubted && isUp(home, repo, now) ? serving.find((other) => other !== home) : undefined;
    return repo in home.repos ? [(witness ?? home).name] : [];
  }

  const healthy = serving.filter((member) => !isAiling(member, repo, now));
  // The last host remembers its own writes, which GitHub may not show yet.
  const rank = (member: Member): number =>
    member.name === entry.last?.host ? -1 : Object.keys(member.passes).length / member.slots;
  return (healthy.length > 0 ? healthy : serving).toSorted((a, b) => rank(a) - rank(b)).map(({ name }) => name);
}

/** A host that has just started gets a lease's time to reach its repositories. */
function isUp(member: Member, repo: string, now: number): boolean {
  const { isDraining, repos, joinedAt, leaseMs } = member;
  return !isDraining && !isCutOff(member, repo) && (repo in repos || now < joinedAt + leaseMs);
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
