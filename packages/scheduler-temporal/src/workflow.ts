import {
  condition,
  continueAsNew,
  defineSignal,
  defineUpdate,
  proxyActivities,
  setHandler,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import { dispatch, nextDispatchAt } from './coordinator/dispatch.ts';
import { forgetResting } from './coordinator/issues.ts';
import { hasUrgentOrders, takeOrders } from './coordinator/orders.ts';
import { newState, type Member, type State } from './coordinator/state.ts';
import { sync } from './coordinator/sync.ts';
import {
  DRAIN,
  SYNC,
  timingOf,
  type Activities,
  type Identity,
  type Reply,
  type Report,
  type Roster,
} from './protocol.ts';

/** Small, since a host that takes the workflow over must replay its history. */
const MAX_EVENTS = 200;
const MAX_BYTES = 4 * 2 ** 20;

/** The fleet's one workflow. It runs on whichever host Temporal picks, and its clock is the server's. */
export async function coordinate(leaseMs: number, state: State = newState(Date.now(), leaseMs)): Promise<never> {
  const delivering = new Set<Member>();
  let wakeAt = Infinity;
  let isStirred = true;
  let memo = '';

  setHandler(defineUpdate<Reply, [Report]>(SYNC), (report) => {
    isStirred = true;
    return sync(state, report, Date.now());
  });
  setHandler(defineSignal<[Identity]>(DRAIN), ({ process }) => {
    isStirred = true;
    state.members.find((member) => member.process === process)?.orders.push({ kind: 'drain' });
  });

  const deliver = async (member: Member): Promise<void> => {
    const scheduleToCloseTimeout = Math.ceil(timingOf(member.leaseMs).heartbeatMs);
    const options = { taskQueue: member.process, scheduleToCloseTimeout, retry: { maximumAttempts: 1 } };
    delivering.add(member);
    // What is lost here goes out again with the answer to the next heartbeat.
    await proxyActivities<Activities>(options)
      .deliver(takeOrders(state, member, member.sent))
      .catch(() => {});
    delivering.delete(member);
    isStirred = true;
  };

  const wake = async (time: number): Promise<void> => {
    wakeAt = time;
    if (await condition(() => wakeAt !== time, Math.ceil(time - Date.now()))) return;
    wakeAt = Infinity;
    isStirred = true;
  };

  for (;;) {
    await condition(() => isStirred);
    isStirred = false;
    const { historyLength, historySize, continueAsNewSuggested } = workflowInfo();
    if (historyLength > MAX_EVENTS || historySize > MAX_BYTES || continueAsNewSuggested) break;

    const now = Date.now();
    dispatch(state, now);
    for (const member of state.members) if (hasUrgentOrders(member) && !delivering.has(member)) void deliver(member);

    // For anything later, a heartbeat comes first. So an idle fleet sets no timers.
    const horizon = Math.min(...state.members.map((member) => member.seenAt + timingOf(member.leaseMs).outageMs));
    const next = nextDispatchAt(state, now);
    if (next < wakeAt && next < horizon && state.members.length > 0) void wake(next);

    const hosts = state.members.map(({ name, process }) => ({ name, process }));
    const roster = { hosts, departed: state.departed } satisfies Roster;
    if (memo !== JSON.stringify(roster)) upsertMemo(roster);
    memo = JSON.stringify(roster);
  }

  for (const member of delivering) member.sent = member.heard;
  forgetResting(state);
  return continueAsNew<typeof coordinate>(leaseMs, state);
}
