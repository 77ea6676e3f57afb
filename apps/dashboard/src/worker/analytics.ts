import type { Analytics, AnalyticsFilter, Count } from '../answers.ts';
import { Clock } from './clock.ts';
import type { EventIndex } from './event-index.ts';
import { usageOverTime } from './over-time.ts';
import { select } from './selection.ts';
import { skillsOf } from './skills.ts';
import { spendOf } from './spend.ts';

const LAST_RUNS = 100;

/** Everything on the analytics page. */
export function analyse(index: EventIndex, filter: AnalyticsFilter, now = Date.now() / 1000): Analytics {
  const { rows, runs } = select(index, filter);
  const clock = new Clock(filter, index, now);
  const { total, ...spend } = spendOf(index, runs);
  const { passErrors, ...activity } = activityOf(index, rows, clock, filter.event ?? 'agent_exit');
  const resolved = resolvedOverTime(index, filter, clock);
  return {
    file: { records: index.events.rows, unreadable: index.unreadable },
    choices: { repo: namesIn(index, 'repo'), stage: namesIn(index, 'stage'), event: namesIn(index, 'event') },
    total: { ...total, passErrors, resolved: resolved.reduce((sum, count) => sum + count, 0) },
    overTime: {
      step: clock.step,
      times: clock.times,
      ...usageOverTime(index, runs, clock),
      resolved: [{ name: 'resolved', values: resolved }],
    },
    ...spend,
    ...activity,
    skills: skillsOf(index, runs, filter.repo),
    lastRuns: Array.from(runs.subarray(-LAST_RUNS), (run) => index.record(index.runs.columns.row[run]!)).reverse(),
  };
}

function activityOf(
  index: EventIndex,
  rows: Uint32Array,
  clock: Clock,
  mappedEvent: string,
): Pick<Analytics, 'events' | 'parks' | 'week'> & { passErrors: number } {
  const { time, event, detail } = index.events.columns;
  const [mapped, park, pass, error] = [mappedEvent, 'park_awaiting_human', 'stage_evaluation', 'error'].map((name) =>
    index.words.find(name),
  );
  const events = new Uint32Array(index.words.values.length);
  const parks = new Uint32Array(index.words.values.length);
  const week = Array.from({ length: 7 * 24 }, () => 0);
  let passErrors = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at]!;
    const kind = event[row]!;
    events[kind]!++;
    if (kind === mapped) week[clock.hourOfWeek(time[row]!)]!++;
    if (kind === park) parks[detail[row]!]!++;
    if (kind === pass && detail[row] === error) passErrors++;
  }
  const ranked = (counts: Uint32Array): Count[] =>
    [...counts.entries()]
      .filter(([, count]) => count > 0)
      .map(([word, count]) => ({ name: index.name(word), count }))
      .sort((a, b) => b.count - a.count);
  return { events: ranked(events), parks: ranked(parks), week, passErrors };
}

/** It ignores the chosen stage and event, so that what one stage costs for each resolved issue can be seen. */
function resolvedOverTime(index: EventIndex, filter: AnalyticsFilter, clock: Clock): number[] {
  const { time, repo, issue } = index.events.columns;
  const { rows } = select(index, { ...filter, stage: 'done', event: 'stage_enter' });
  // An issue that was reopened counts once.
  const lastTimes = new Map(Array.from(rows, (row) => [repo[row]! * 2 ** 32 + issue[row]!, time[row]!]));
  const counts = clock.zeros();
  for (const last of lastTimes.values()) counts[clock.barOf(last)]!++;
  return counts;
}

function namesIn(index: EventIndex, name: 'repo' | 'stage' | 'event'): string[] {
  const seen = new Uint8Array(index.words.values.length);
  mark(seen, index.events.columns[name].subarray(0, index.events.rows));
  return [...seen.keys()].flatMap((word) => (word > 0 && seen[word] ? [index.name(word)] : [])).sort();
}

function mark(seen: Uint8Array, words: Uint32Array): void {
  for (let row = 0; row < words.length; row++) seen[words[row]!] = 1;
}
