import type { Series } from '../answers.ts';
import type { Clock } from './clock.ts';
import type { EventIndex } from './event-index.ts';
import { present } from './table.ts';

export function usageOverTime(
  index: EventIndex,
  runs: Uint32Array,
  clock: Clock,
): Record<'cost' | 'tokens' | 'runs', Series[]> {
  const { time } = index.events.columns;
  const { row, backend, outcome, cost, input, output, cacheRead, cacheWrite } = index.runs.columns;
  const bars = new Uint32Array(runs.length);
  for (let at = 0; at < runs.length; at++) bars[at] = clock.barOf(time[row[runs[at]!]!]!);
  const sums = (column: Float64Array): number[] => {
    const values = clock.zeros();
    for (let at = 0; at < runs.length; at++) values[bars[at]!]! += column[runs[at]!]!;
    return values;
  };
  const costs: number[][] = [];
  const outcomes = ['succeeded', 'failed', 'timed out', 'stopped'].map((name) => ({ name, values: clock.zeros() }));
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
