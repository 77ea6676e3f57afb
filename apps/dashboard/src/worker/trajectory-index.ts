import { createHash } from 'node:crypto';
import type { Run, RunFilter, Runs, RunSummary } from '../answers.ts';
import { fieldsOf, hasFailed, listOf, numberOf, parseFields, textOf, tokensOf } from '../fields.ts';
import type { LineIndex, ReadBack } from './followed-file.ts';
import type { Chunk } from './spelling.ts';

const LATEST = 200;
const OPENING_LENGTH = 160;
const CHOSEN_BY = ['repo', 'stage', 'role', 'backend'] as const;

interface Entry {
  readonly summary: RunSummary;
  readonly time: number;
  readonly offset: number;
  readonly size: number;
}

/** Keeps a summary of each run. Their texts stay on disk. */
export class TrajectoryIndex implements LineIndex {
  readonly #entries: Entry[] = [];
  #unreadable = 0;
  /** What the latest search has found of each run, since an open page repeats it. */
  #search = { text: '', found: new Map<Entry, boolean>() };

  constructor(private readonly readBack: ReadBack) {}

  add({ bytes }: Chunk, from: number, to: number, offset: number): void {
    const record = parseFields(bytes.toString('utf8', from, to));
    const time = Date.parse(textOf(record?.['ts'])) / 1000;
    if (!record || Number.isNaN(time)) return void this.#unreadable++;
    if (record['event'] !== 'agent_trajectory') return;

    const usage = fieldsOf(record['run_usage']);
    const steps = listOf(record['steps']);
    const summary: RunSummary = {
      // By content, so that a link to a run outlasts the pruning of those before it.
      id: createHash('sha256').update(bytes.subarray(from, to)).digest('hex').slice(0, 16),
      ts: textOf(record['ts']),
      repo: textOf(record['repo']),
      issue: numberOf(record['issue']) ?? 0,
      stage: textOf(record['stage']),
      role: textOf(record['agent_role']),
      backend: textOf(record['backend']),
      steps: steps.length,
      toolCalls: steps.filter((step) => fieldsOf(step)['kind'] === 'tool_call').length,
      tokens: tokensOf(usage),
      costUsd: numberOf(usage['cost_usd']),
      failed: hasFailed(record),
      opening: openingOf(textOf(record['output'])),
    };
    this.#entries.push({ summary, time, offset, size: to - from });
  }

  runs(filter: RunFilter): Runs {
    const { from = 0, to = Infinity, text } = filter;
    const runs = this.#entries
      .filter(({ time }) => time >= from && time < to)
      .filter(({ summary }) =>
        [...CHOSEN_BY, 'issue' as const].every((key) => (filter[key] ?? summary[key]) === summary[key]),
      )
      .filter((entry) => !text || this.#mentions(entry, text.toLowerCase()))
      .map(({ summary }) => summary);
    const sum = (key: 'toolCalls' | 'tokens' | 'costUsd'): number =>
      runs.reduce((all, run) => all + (run[key] ?? 0), 0);
    const choices = (key: (typeof CHOSEN_BY)[number]): string[] =>
      [...new Set(this.#entries.map(({ summary }) => summary[key]))].filter(Boolean).sort();
    return {
      file: { records: this.#entries.length, unreadable: this.#unreadable },
      choices: { repo: choices('repo'), stage: choices('stage'), role: choices('role'), backend: choices('backend') },
      total: { runs: runs.length, toolCalls: sum('toolCalls'), tokens: sum('tokens'), costUsd: sum('costUsd') },
      latest: runs.slice(-LATEST).reverse(),
    };
  }

  run(id: string): Run | undefined {
    const entry = this.#entries.find(({ summary }) => summary.id === id);
    return entry && { summary: entry.summary, record: parseFields(this.readBack(entry.offset, entry.size)) ?? {} };
  }

  #mentions(entry: Entry, text: string): boolean {
    if (this.#search.text !== text) this.#search = { text, found: new Map() };
    const found = this.#search.found.get(entry) ?? holds(parseFields(this.readBack(entry.offset, entry.size)), text);
    this.#search.found.set(entry, found);
    return found;
  }
}

/** Looks at values only, or every run would be found to mention "content". */
function holds(value: unknown, text: string): boolean {
  if (typeof value === 'string') return value.toLowerCase().includes(text);
  return Object.values(fieldsOf(value)).some((inner) => holds(inner, text));
}

/** Whole words only, since half a secret could not be redacted. It is copied, or it would keep all the text alive. */
function openingOf(text: string): string {
  const start = text.length > OPENING_LENGTH ? `${text.slice(0, OPENING_LENGTH).replace(/\S*$/, '')}…` : text;
  return Buffer.from(start).toString();
}
