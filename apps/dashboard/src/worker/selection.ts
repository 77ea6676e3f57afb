import type { AnalyticsFilter } from '../answers.ts';
import type { EventIndex } from './event-index.ts';

/** The numbers of the events, and of the runs, that pass a filter. */
export interface Selection {
  readonly rows: Uint32Array;
  readonly runs: Uint32Array;
}

export function select(index: EventIndex, filter: AnalyticsFilter): Selection {
  const { columns } = index.events;
  const { from = 0, to = Infinity } = filter;
  const wordOf = (name: string | undefined): number | undefined => (name === undefined ? name : index.words.find(name));
  const wanted = {
    issue: filter.issue,
    event: wordOf(filter.event),
    repo: wordOf(filter.repo),
    stage: wordOf(filter.stage),
  };

  // A column at a time, in loops small enough to be compiled once for all queries.
  const rows = new Uint32Array(index.events.rows);
  let count = keepBetween(rows, columns.time, from, to);
  for (const name of ['issue', 'event', 'repo', 'stage'] as const) {
    if (wanted[name] !== undefined) count = keepEqual(rows, count, columns[name], wanted[name]);
  }
  const runs = new Uint32Array(index.runs.rows);
  const chosen = rows.subarray(0, count);
  return { rows: chosen, runs: runs.subarray(0, keepRunsOf(runs, index.runs.columns.row, chosen)) };
}

// Each of these leaves what it keeps at the front of its first argument, and gives how many that is.

function keepBetween(rows: Uint32Array, times: Uint32Array, from: number, to: number): number {
  let kept = 0;
  for (let row = 0; row < rows.length; row++) if (times[row]! >= from && times[row]! < to) rows[kept++] = row;
  return kept;
}

function keepEqual(rows: Uint32Array, count: number, column: Uint32Array, value: number): number {
  let kept = 0;
  for (let at = 0; at < count; at++) if (column[rows[at]!] === value) rows[kept++] = rows[at]!;
  return kept;
}

function keepRunsOf(runs: Uint32Array, rowOfRun: Uint32Array, rows: Uint32Array): number {
  let kept = 0;
  for (let run = 0, at = 0; run < runs.length && at < rows.length;) {
    if (rows[at]! < rowOfRun[run]!) at++;
    else if (rows[at] === rowOfRun[run]) runs[kept++] = run++;
    else run++;
  }
  return kept;
}
