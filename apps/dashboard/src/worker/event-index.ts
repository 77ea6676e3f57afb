import { endingOf, ENDINGS, type Ending } from '@org/telemetry/endings';
import type { Fields } from '../answers.ts';
import { parseFields, textOf, TOKEN_KINDS } from '../fields.ts';
import type { LineIndex, ReadBack } from './followed-file.ts';
import { Skimmer } from './skimmer.ts';
import type { Chunk } from './spelling.ts';
import { Table } from './table.ts';
import { fingerprintOf, numberIn, timeIn, Words } from './values.ts';

const KEYS = [
  ...(['ts', 'repo', 'issue', 'stage', 'event', 'reason', 'result'] as const),
  ...([
    'backend',
    'agent_role',
    'review_round',
    'outcome',
    'exit_code',
    'timed_out',
    'duration_s',
    'cost_usd',
  ] as const),
  ...TOKEN_KINDS,
  ...(['session_id', 'skills_available', 'skills_triggered', 'skills_incidental', 'skill_levels'] as const),
];
const KEY = Object.fromEntries(KEYS.map((key, index) => [key, index])) as Record<(typeof KEYS)[number], number>;

/** Places in `ENDINGS`. */
export const OUTCOME = Object.fromEntries(ENDINGS.map((ending, place) => [ending, place])) as Record<Ending, number>;

/** What is filtered on and added up of an analytics or audit file. All else is read back when it is shown. */
export class EventIndex implements LineIndex {
  readonly words = new Words();
  /** `detail` is a pass's result, or else the record's reason. */
  readonly events = new Table(['time', 'repo', 'issue', 'stage', 'event', 'detail', 'size'], ['offset']);
  /** The `agent_exit` events. `row` is in `events`, and `cost` is NaN where there is no price. */
  readonly runs = new Table(
    ['row', 'backend', 'role', 'round', 'outcome', 'offered', 'used', 'mentioned', 'levels'],
    ['cost', 'seconds', 'input', 'output', 'cacheRead', 'cacheWrite', 'session'],
  );
  /** The row of each repository's latest skill catalog. */
  readonly catalogs = new Map<number, number>();
  unreadable = 0;
  earliest = Infinity;
  latest = 0;

  readonly #skimmer = new Skimmer(KEYS);
  readonly #agentExit = this.words.idOf('agent_exit');
  readonly #catalog = this.words.idOf('repo_skill_catalog');

  constructor(private readonly readBack: ReadBack) {}

  add(chunk: Chunk, from: number, to: number, offset: number): void {
    const { starts, ends } = this.#skimmer;
    const time = this.#skimmer.skim(chunk, from, to) ? timeIn(chunk.bytes, starts[KEY.ts]!, ends[KEY.ts]!) : NaN;
    const event = time >= 0 && time < 2 ** 32 ? this.#word(chunk, KEY.event) : 0;
    if (event === 0) return void this.unreadable++;

    const row = this.events.add();
    const { columns } = this.events;
    columns.time[row] = time;
    columns.repo[row] = this.#word(chunk, KEY.repo);
    columns.issue[row] = this.#number(chunk, KEY.issue);
    columns.stage[row] = this.#word(chunk, KEY.stage);
    columns.event[row] = event;
    columns.detail[row] = this.#word(chunk, KEY.result) || this.#word(chunk, KEY.reason);
    columns.offset[row] = offset;
    columns.size[row] = to - from;
    if (time < this.earliest) this.earliest = time;
    if (time > this.latest) this.latest = time;
    if (event === this.#agentExit) this.#addRun(chunk, row);
    if (event === this.#catalog) this.catalogs.set(columns.repo[row], row);
  }

  record(row: number): Fields {
    const { offset, size } = this.events.columns;
    return parseFields(this.readBack(offset[row]!, size[row]!)) ?? {};
  }

  name(word: number): string {
    return textOf(this.words.values[word]);
  }

  #addRun(chunk: Chunk, row: number): void {
    const run = this.runs.add();
    const { columns } = this.runs;
    const { values } = this.words;
    columns.row[run] = row;
    columns.backend[run] = this.#word(chunk, KEY.backend);
    columns.role[run] = this.#word(chunk, KEY.agent_role);
    columns.round[run] = this.#number(chunk, KEY.review_round);
    columns.outcome[run] =
      OUTCOME[
        endingOf({
          outcome: values[this.#word(chunk, KEY.outcome)],
          timed_out: values[this.#word(chunk, KEY.timed_out)],
          exit_code: this.#number(chunk, KEY.exit_code),
        })
      ];
    columns.cost[run] = this.#number(chunk, KEY.cost_usd);
    columns.seconds[run] = this.#number(chunk, KEY.duration_s) || 0;
    columns.input[run] = this.#number(chunk, KEY.input_tokens) || 0;
    columns.output[run] = this.#number(chunk, KEY.output_tokens) || 0;
    columns.cacheRead[run] = this.#number(chunk, KEY.cache_read_tokens) || 0;
    columns.cacheWrite[run] = this.#number(chunk, KEY.cache_write_tokens) || 0;

    const offered = (columns.offered[run] = this.#word(chunk, KEY.skills_available));
    const used = (columns.used[run] = this.#word(chunk, KEY.skills_triggered));
    const mentioned = (columns.mentioned[run] = this.#word(chunk, KEY.skills_incidental));
    if (!offered && !used && !mentioned) return;
    const [from, to] = [this.#skimmer.starts[KEY.session_id]!, this.#skimmer.ends[KEY.session_id]!];
    columns.levels[run] = this.#word(chunk, KEY.skill_levels);
    // A run with no session id is a session by itself.
    columns.session[run] = to > 0 ? fingerprintOf(chunk, from, to) : -1 - run;
  }

  #word(chunk: Chunk, key: number): number {
    return this.words.idIn(chunk, this.#skimmer.starts[key]!, this.#skimmer.ends[key]!);
  }

  #number(chunk: Chunk, key: number): number {
    return numberIn(chunk.bytes, this.#skimmer.starts[key]!, this.#skimmer.ends[key]!);
  }
}
