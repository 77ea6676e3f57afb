import type { AnalyticsFilter } from '../answers.ts';
import type { EventIndex } from './event-index.ts';

/** The numbers of the events, and of the runs, that pass a filter. */
export interface Selection {
  readonly rows: Uint32Array;
  readonly runs: Uint32Array;
}

export function select(index: EventIndex, filter: AnalyticsFilter): Selection {
  const { time, repo, issue, stage, event } = index.events.columns;
  const { from = 0, to = Infinity, issue: wantedIssue = 0 } = filter;
  const [wantedRepo, wantedStage, wantedEvent] = [filter.repo, filter.stage, filter.event].map((name) =>
    name === undefined ? 0 : index.words.find(name),
  );
  const passes = (row: number): boolean =>
    (wantedIssue === 0 || issue[row] === wantedIssue) &&
    (wantedEvent === 0 || event[row] === wantedEvent) &&
    (wantedRepo === 0 || repo[row] === wantedRepo) &&
    (wantedStage === 0 || stage[row] === wantedStage) &&
    time[row]! >= from &&
    time[row]! < to;

  const rows = new Uint32Array(index.events.rows);
  const runs = new Uint32Array(index.runs.rows);
  const rowOfRun = index.runs.columns.row;
  let [rowCount, runCount] = [0, 0];
  for (let row = 0; row < rows.length; row++) if (passes(row)) rows[rowCount++] = row;
  for (let run = 0; run < runs.length; run++) if (passes(rowOfRun[run]!)) runs[runCount++] = run;
  return { rows: rows.subarray(0, rowCount), runs: runs.subarray(0, runCount) };
}
