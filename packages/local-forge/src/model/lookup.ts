import { sameName, type Comment, type Issue, type Label, type Pull, type RepositoryState } from './records.ts';
import { found, Refusal } from './refusal.ts';

export function isPull(item: Issue): item is Pull {
  return 'head' in item;
}

export function itemOf(state: RepositoryState, number: number): Issue {
  if (state.deletedNumbers.includes(number)) throw new Refusal(410, 'This issue was deleted');
  return found(state.items.find((item) => item.number === number));
}

export function pullsOf(state: RepositoryState): Pull[] {
  return state.items.filter(isPull);
}

export function pullOf(state: RepositoryState, number: number): Pull {
  return found(pullsOf(state).find((pull) => pull.number === number));
}

export function commentOf(state: RepositoryState, id: number): Comment {
  return found(state.comments.find((comment) => comment.id === id));
}

/** The rows that belong to an issue or pull request, which must exist. */
export function rowsOn<T extends { number: number }>(state: RepositoryState, number: number, rows: readonly T[]): T[] {
  itemOf(state, number);
  return rows.filter((row) => row.number === number);
}

export function findLabel(state: RepositoryState, name: string): Label | undefined {
  return state.labels.find((label) => sameName(label.name, name));
}

export function tipOf(state: RepositoryState, branch: string): string | undefined {
  return state.branches.find(({ name }) => name === branch)?.sha;
}
