import { nameOf } from '@org/scheduler/rules';
import type { Batch, Order } from '../protocol.ts';
import type { Member, State } from './state.ts';

/** The member's orders from a number on, which then count as sent. Cards are filled in only now, as they stand. */
export function takeOrders(state: State, member: Member, from: number): Batch<Order> {
  member.sent = member.heard + member.orders.length;
  const items = member.orders.slice(from - member.heard).map((order): Order => {
    if (order.kind !== 'card') return order;
    const known = state.cards[nameOf(order.key)];
    return known && known.from !== member.name ? { ...order, card: known.card } : { kind: 'void' };
  });
  return { term: member.term, from, items };
}

export function confirmOrders(member: Member, heard: number): void {
  if (heard <= member.heard) return;
  member.orders.splice(0, heard - member.heard);
  member.heard = heard;
  member.sent = Math.max(member.sent, heard);
}

/** Cards can wait for the next heartbeat, which is paid for anyway. */
export function hasUrgentOrders({ orders, sent, heard }: Member): boolean {
  return orders.slice(sent - heard).some(({ kind }) => kind !== 'card');
}
