import { nameOf, type IssueKey } from '@org/scheduler/rules';
import type { Member, State } from './state.ts';

/** One that has been forgotten is passed on again after its issue's next pass. */
const MAX_CARDS = 1000;

/** Passes a card on to the other hosts, if it has changed. */
export function shareCard(state: State, from: Member, key: IssueKey, card: unknown): void {
  const name = nameOf(key);
  const known = state.cards[name];
  if (known && JSON.stringify(known.card) === JSON.stringify(card)) return;
  delete state.cards[name];
  state.cards[name] = { key, from: from.name, card };
  for (const old of Object.keys(state.cards).slice(0, -MAX_CARDS)) delete state.cards[old];
  for (const member of state.members) if (member !== from) sendCard(member, key);
}

export function sendCards(state: State, member: Member, repo: string): void {
  for (const { key } of Object.values(state.cards)) if (key.repo === repo) sendCard(member, key);
}

export function sendCard(member: Member, key: IssueKey): void {
  if (key.repo in member.repos) member.orders.push({ kind: 'card', key });
}
