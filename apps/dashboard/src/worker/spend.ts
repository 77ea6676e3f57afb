import type { Analytics, Group, Series, Tally } from '../answers.ts';
import type { Clock } from './clock.ts';
import { OUTCOME, type EventIndex } from './event-index.ts';

const COSTLIEST = 10;
/** This round and all later ones are added up as one. */
const LAST_ROUND = 5;

type Spend = Pick<Analytics, 'by' | 'costliest'> & { readonly total: Tally & { readonly reworkUsd: number } };

/** Adds runs up, in each of the ways that are shown. */
export function spendOf(index: EventIndex, runs: Uint32Array): Spend {
  const { repo, issue, stage } = index.events.columns;
  const { row, backend, role, round, outcome, cost, seconds, input, output, cacheRead, cacheWrite } =
    index.runs.columns;
  const total = none();
  // Each is indexed by a word, a round or an issue, and so has gaps.
  const by: Record<keyof Spend['by'], Tally[]> = { stage: [], round: [], repo: [], backend: [], role: [] };
  const byIssue: Tally[][] = [];

  const add = (tally: Tally, run: number): void => {
    const usd = cost[run]!;
    tally.runs++;
    if (outcome[run] !== OUTCOME.succeeded) tally.failed++;
    if (outcome[run] === OUTCOME.timedOut) tally.timedOut++;
    if (Number.isNaN(usd)) tally.unpriced++;
    else tally.costUsd += usd;
    tally.tokens += input[run]! + output[run]! + cacheRead[run]! + cacheWrite[run]!;
    tally.seconds += seconds[run]!;
  };
  for (let at = 0; at < runs.length; at++) {
    const run = runs[at]!;
    const event = row[run]!;
    add(total, run);
    add((by.stage[stage[event]!] ??= none()), run);
    add((by.round[Math.min(round[run]!, LAST_ROUND)] ??= none()), run);
    add((by.repo[repo[event]!] ??= none()), run);
    add((by.backend[backend[run]!] ??= none()), run);
    add((by.role[role[run]!] ??= none()), run);
    add(((byIssue[repo[event]!] ??= [])[issue[event]!] ??= none()), run);
  }

  const named = (tallies: Tally[]): Group[] =>
    present(tallies)
      .map(([word, tally]) => ({ name: index.name(word), ...tally }))
      .sort(dearestFirst);
  const rounds = present(by.round);
  return {
    total: { ...total, reworkUsd: rounds.reduce((sum, [number, { costUsd }]) => sum + (number && costUsd), 0) },
    by: {
      stage: named(by.stage),
      repo: named(by.repo),
      backend: named(by.backend),
      role: named(by.role),
      round: rounds.map(([number, tally]) => ({ name: `${number}${number === LAST_ROUND ? '+' : ''}`, ...tally })),
    },
    costliest: present(byIssue)
      .flatMap(([word, issues]) => present(issues).map(([number, tally]) => ({ word, number, tally })))
      .sort((a, b) => dearestFirst(a.tally, b.tally))
      .slice(0, COSTLIEST)
      .map(({ word, number, tally }) => ({ repo: index.name(word), issue: number, ...tally })),
  };
}

export function usageOverTime(
  index: EventIndex,
  runs: Uint32Array,
  clock: Clock,
): Record<'cost' | 'tokens' | 'runs', Series[]> {
  const { time } = index.events.columns;
  const { row, backend, outcome, cost, input, output, cacheRead, cacheWrite } = index.runs.columns;
  const bars = runs.map((run) => clock.barOf(time[row[run]!]!));
  const sums = (column: Float64Array): number[] => {
    const values = clock.zeros();
    for (let at = 0; at < runs.length; at++) values[bars[at]!]! += column[runs[at]!]!;
    return values;
  };
  const costs: number[][] = [];
  const outcomes = ['succeeded', 'failed', 'timed out'].map((name) => ({ name, values: clock.zeros() }));
  for (let at = 0; at < runs.length; at++) {
    const run = runs[at]!;
    (costs[backend[run]!] ??= clock.zeros())[bars[at]!]! += cost[run] || 0;
    outcomes[outcome[run]!]!.values[bars[at]!]!++;
  }
  return {
    cost: present(costs).map(([word, values]) => ({ name: index.name(word), values })),
    tokens: [
      { name: 'cache read', values: sums(cacheRead) },
      { name: 'cache write', values: sums(cacheWrite) },
      { name: 'input', values: sums(input) },
      { name: 'output', values: sums(output) },
    ],
    runs: outcomes,
  };
}

/** The entries of an array with gaps. */
export function present<T>(sparse: readonly T[]): [number, T][] {
  return Object.entries(sparse).map(([place, item]) => [Number(place), item]);
}

function none(): Tally {
  return { runs: 0, failed: 0, timedOut: 0, unpriced: 0, costUsd: 0, tokens: 0, seconds: 0 };
}

function dearestFirst(a: Tally, b: Tally): number {
  return b.costUsd - a.costUsd || b.tokens - a.tokens;
}
