import { nameOf } from '@org/scheduler/rules';
import type { Event, Reply, Report } from '../protocol.ts';
import { sendCards, shareCard } from './cards.ts';
import { dispatch, handOutSlots } from './dispatch.ts';
import { askForSlot, finishPass, hint } from './issues.ts';
import { identify, leave, noteContact } from './membership.ts';
import { confirmOrders, takeOrders } from './orders.ts';
import { resign, tellPoller } from './polls.ts';
import { slotsOf, type Member, type State } from './state.ts';

/** Takes in a host's report, and renews its lease. A report that arrives twice, or late, does no harm. */
export function sync(state: State, report: Report, now: number): Reply {
  const member = identify(state, report, now);
  if (!('kind' in member)) member.seenAt = now;
  noteContact(state, now);
  if ('kind' in member) return member;

  confirmOrders(member, report.heard);
  for (const event of report.items.slice(member.received - report.from)) {
    member.received++;
    apply(state, member, event, now);
  }
  dispatch(state, now);
  const orders = takeOrders(state, member, member.heard);
  return { kind: 'renewed', orders, opensInMs: Math.max(state.opensAt - now, 0) };
}

function apply(state: State, member: Member, event: Event, now: number): void {
  const isLost = 'key' in event && member.passes[nameOf(event.key)] === 'lost';
  switch (event.kind) {
    case 'serve':
      member.repos[event.repo] = event.limit;
      return sendCards(state, member, event.repo);
    case 'hint':
      return hint(state, event.key);
    case 'ask':
      // A slot that an earlier event has freed belongs to those that were waiting.
      handOutSlots(state, now);
      return askForSlot(state, member, event.key, event.need);
    case 'release':
      return isLost ? undefined : slotsOf(state).release(event.key);
    case 'card':
      return isLost ? undefined : shareCard(state, member, event.key, event.card);
    case 'finish':
      return finishPass(state, member, event, now);
    case 'wake':
      return tellPoller(state, event.repo, event);
    case 'resign':
      return resign(member, event.repo, event.isFinal, now);
    case 'drain':
      member.isDraining = true;
      member.polls = [];
      return;
    case 'leave':
      return leave(state, member);
  }
}
