// Sub-issues and dependencies.
import { isPull, itemOf, rowsOn } from './lookup.ts';
import type { Issue, Relation, RepositoryState } from './records.ts';
import { found, unprocessable } from './refusal.ts';
import type { Store } from './store.ts';

/** The numbers of an issue's sub-issues or blockers, in the order they were added. */
export function related(state: RepositoryState, kind: Relation['kind'], number: number): number[] {
  return rowsOn(state, number, state.relations)
    .filter((relation) => relation.kind === kind)
    .map(({ other }) => other);
}

/** Gives the issue that `otherId` names. */
export function relate(store: Store, kind: Relation['kind'], number: number, otherId: number): Issue {
  const { state } = store;
  const issue = itemOf(state, number);
  const other = found(state.items.find(({ id }) => id === otherId));
  const refuse = (cause: string): Error => unprocessable('Issue', cause);
  if (isPull(issue) || isPull(other)) throw refuse('Only issues can be linked.');
  if (related(state, kind, number).includes(other.number)) throw refuse('The issues are already linked.');
  if (kind === 'sub_issue' && hasParent(state, other.number)) throw refuse('A sub-issue may have only one parent.');
  if (leadsTo(state, kind, other.number, number)) throw refuse('The link would make a cycle.');
  store.willChange();
  state.relations.push({ kind, number, other: other.number });
  return other;
}

function hasParent(state: RepositoryState, number: number): boolean {
  return state.relations.some(({ kind, other }) => kind === 'sub_issue' && other === number);
}

function leadsTo(state: RepositoryState, kind: Relation['kind'], from: number, to: number): boolean {
  const reached = new Set([from]);
  for (const number of reached) for (const next of related(state, kind, number)) reached.add(next);
  return reached.has(to);
}
