export type State = Readonly<Record<string, unknown>>;

/** An edit as data, so that it can be stored, and laid over a newer state than the one it was made for. */
export interface Change {
  /** Replaces values. Refused if another writer changed one of them meanwhile. */
  readonly set?: State;
  readonly unset?: readonly string[];
  /** Adds to totals. */
  readonly add?: Readonly<Record<string, number>>;
  /** Moves cursors, never backwards. */
  readonly raise?: Readonly<Record<string, number>>;
  /** Joins ledgers, which stay sorted and keep their highest `LEDGER_SIZE` entries. */
  readonly merge?: Readonly<Record<string, readonly (number | string)[]>>;
}

export const LEDGER_SIZE = 500;

export function applyChanges(state: State, changes: readonly Change[]): State {
  const next: Record<string, unknown> = { ...state };
  for (const { set = {}, unset = [], add = {}, raise = {}, merge = {} } of changes) {
    for (const key of unset) delete next[key];
    Object.assign(next, set);
    // Rounded, so that sums of prices stay readable.
    for (const [key, amount] of Object.entries(add)) next[key] = Number((numberAt(next, key) + amount).toFixed(8));
    for (const [key, cursor] of Object.entries(raise)) next[key] = Math.max(numberAt(next, key), cursor);
    for (const [key, entries] of Object.entries(merge)) next[key] = joined(next[key], entries);
  }
  return next;
}

/** The keys that the changes overwrite, as opposed to those they combine with. */
export function ownedKeys(changes: readonly Change[]): string[] {
  return changes.flatMap(({ set = {}, unset = [] }) => [...Object.keys(set), ...unset]);
}

function numberAt(state: State, key: string): number {
  const value = state[key];
  return typeof value === 'number' ? value : 0;
}

function joined(ledger: unknown, entries: readonly (number | string)[]): (number | string)[] {
  const known = Array.isArray(ledger) ? (ledger as (number | string)[]) : [];
  return [...new Set([...known, ...entries])].toSorted((a, b) => (a < b ? -1 : 1)).slice(-LEDGER_SIZE);
}
