import type { Fields, History } from '../answers.ts';
import type { EventIndex } from './event-index.ts';
import { select } from './selection.ts';
import { spendOf } from './spend.ts';

const MOST_EVENTS = 500;

interface Entry {
  readonly index: EventIndex;
  readonly row: number;
  readonly time: number;
  readonly name: string;
}

/** One issue's story, from both files. Where both have an event, the analytics record is the fuller. */
export function historyOf(analytics: EventIndex, audit: EventIndex, repo: string, issue: number): History {
  const { rows, runs } = select(analytics, { repo, issue });
  const analysed = entriesOf(analytics, rows);
  const audited = entriesOf(audit, select(audit, { repo, issue }).rows);

  const twins = new Map<string, Entry[]>();
  for (const entry of analysed) twins.set(keyOf(entry), [...(twins.get(keyOf(entry)) ?? []), entry]);
  // The audit log has more kinds of event, so its order settles what came first within a second.
  const merged = audited.map((entry) => twins.get(keyOf(entry))?.shift() ?? entry);
  const entries = [...merged, ...[...twins.values()].flat().sort((a, b) => a.row - b.row)].sort(
    (a, b) => a.time - b.time,
  );

  const { total, by } = spendOf(analytics, runs);
  return {
    events: entries
      .slice(-MOST_EVENTS)
      .map(({ index, row }) => index.record(row))
      .filter(isNews)
      .reverse(),
    earlier: Math.max(0, entries.length - MOST_EVENTS),
    total,
    byStage: by.stage,
  };
}

function entriesOf(index: EventIndex, rows: Uint32Array): Entry[] {
  const { time, event, detail } = index.events.columns;
  const [pass, error] = ['stage_evaluation', 'error'].map((name) => index.words.find(name));
  const notable = rows.filter((row) => event[row] !== pass || detail[row] === error);
  return Array.from(notable, (row) => ({ index, row, time: time[row]!, name: index.name(event[row]!) }));
}

function keyOf({ time, name }: Entry): string {
  return `${time} ${name}`;
}

/** Every run is charged and started, which its own entry already tells. */
function isNews({ event, phase }: Fields): boolean {
  return event !== undefined && !(event === 'agent_run_budget' && (phase === 'reserved' || phase === 'started'));
}
