import { nameOf } from '@org/scheduler/rules';
import { PROTOCOL, timingOf, type Profile, type Reply, type Report } from '../protocol.ts';
import { entryOf, hint, runnerOf } from './issues.ts';
import { memberNamed, slotsOf, type Member, type State } from './state.ts';

const MAX_DEPARTED = 50;

/** Finds the member that a report is from, or admits it. Otherwise gives the reply. */
export function identify(state: State, report: Report, now: number): Member | Reply {
  const { process, term, profile } = report;
  const holder = memberNamed(state, report.name);
  if (holder?.process === process && holder.term >= term) {
    // Numbers from the future mean that the server has been set back.
    const fits = report.from <= holder.received && report.heard <= holder.heard + holder.orders.length;
    return holder.term === term && fits ? holder : { kind: 'unknown' };
  }
  if (!profile) return { kind: 'unknown' };
  if (holder && holder.process !== process && hasLease(holder, now)) {
    // If this is a restart, the issues had better wait for it than move to another disk.
    holder.keptUntil = now + holder.leaseMs;
    return { kind: 'taken', seenAt: holder.seenAt };
  }
  const others = state.members.filter((member) => member !== holder && hasLease(member, now));
  const why = objectionTo(profile, others);
  if (why) return { kind: 'refused', why };
  if (holder) remove(state, holder);
  return admit(state, report, profile, now);
}

/** Only a report can show that a host is gone: silence from all of them says as much about the server. */
export function noteContact(state: State, now: number): void {
  for (const member of state.members) {
    if (now - state.contactAt > timingOf(member.leaseMs).outageMs) member.keptUntil = now + member.leaseMs;
    if (!hasLease(member, now) && member.keptUntil < now) remove(state, member);
  }
  state.contactAt = now;
}

export function leave(state: State, member: Member): void {
  state.departed = [...state.departed, member.process].slice(-MAX_DEPARTED);
  remove(state, member);
}

function remove(state: State, member: Member): void {
  state.members = state.members.filter((other) => other !== member);
  const slots = slotsOf(state);
  for (const entry of Object.values(state.issues)) {
    const hasSlot = slots.hostOf(entry) === member.name;
    if (hasSlot) slots.release(entry);
    if (hasSlot || nameOf(entry) in member.passes) hint(state, entry);
  }
}

function hasLease({ seenAt, leaseMs }: Member, now: number): boolean {
  return now <= seenAt + timingOf(leaseMs).holdMs;
}

function objectionTo({ protocol, leaseMs }: Profile, others: readonly Member[]): string | undefined {
  if (protocol !== PROTOCOL) return 'its hosts run a version that cannot work with this one';
  // After a wipe, the first host's lease says how long those of the others may still run.
  const odd = others.find((other) => other.leaseMs !== leaseMs);
  return odd && `${odd.name} has a lease of ${odd.leaseMs / 1000} s, and this host one of ${leaseMs / 1000} s`;
}

function admit(state: State, { name, process, term }: Report, { leftovers, ...profile }: Profile, now: number): Member {
  const member: Member = {
    ...profile,
    name,
    process,
    term,
    joinedAt: now,
    seenAt: now,
    keptUntil: now,
    isDraining: false,
    repos: {},
    polls: [],
    resigned: {},
    troubles: {},
    passes: {},
    received: 0,
    heard: 0,
    sent: 0,
    orders: [],
  };
  for (const { key, hasSlot } of leftovers) {
    const entry = entryOf(state, key);
    // Until the fleet opens, nothing has been given to anybody else.
    const isLost = now >= state.opensAt && (runnerOf(state, key) !== undefined || (entry.home ?? name) !== name);
    member.passes[nameOf(key)] = isLost ? 'lost' : 'leftover';
    if (isLost) member.orders.push({ kind: 'abort', key });
    else if (hasSlot) {
      slotsOf(state).hold(key, name);
      entry.home = name;
    }
  }
  state.members.push(member);
  return member;
}
