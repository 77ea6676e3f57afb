import type { Analytics, Group, Tally } from '../answers.ts';
import { OUTCOME, type EventIndex } from './event-index.ts';
import { present } from './table.ts';

const COSTLIEST = 10;
/** This round and all later ones are added up as one. */
const LAST_ROUND = 5;

type Spend = Pick<Analytics, 'by' | 'costliest'> & { readonly total: Tally & { readonly reworkUsd: number } };

/** Adds runs up, in each of the ways that are shown. */
export function spendOf(index: EventIndex, runs: Uint32Array): Spend {
  const { repo, issue, stage } = index.events.columns;
  const { row, backend, role, round, outcome, cost, seconds, input, output, cacheRead, cacheWrite } =
    index.runs.columns;
  // Each is indexed by a word or a round, and so has gaps.
  const by: Record<keyof Spend['by'], Tally[]> = { stage: [], round: [], repo: [], backend: [], role: [] };
  const byIssue: Map<number, Tally>[] = [];
  // The first fix is still in round 0, and so is one after a person's feedback.
  const [fixing, resolving] = ['fixing', 'resolving_conflict'].map((name) => index.words.find(name));
  let reworkUsd = 0;

  const add = (tally: Tally, run: number): void => {
    const usd = cost[run]!;
    tally.runs++;
    if (outcome[run] === OUTCOME.stopped) tally.stopped++;
    else if (outcome[run] !== OUTCOME.ok) tally.failed++;
    if (outcome[run] === OUTCOME.timeout) tally.timedOut++;
    if (Number.isNaN(usd)) tally.unpriced++;
    else tally.costUsd += usd;
    tally.tokens += input[run]! + output[run]! + cacheRead[run]! + cacheWrite[run]!;
    tally.seconds += seconds[run]!;
  };
  for (let at = 0; at < runs.length; at++) {
    const run = runs[at]!;
    const event = row[run]!;
    if (round[run]! > 0 || stage[event] === fixing || stage[event] === resolving) reworkUsd += cost[run] || 0;
    add((by.stage[stage[event]!] ??= none()), run);
    add((by.round[Math.min(round[run]!, LAST_ROUND)] ??= none()), run);
    add((by.repo[repo[event]!] ??= none()), run);
    add((by.backend[backend[run]!] ??= none()), run);
    add((by.role[role[run]!] ??= none()), run);
    const issues = (byIssue[repo[event]!] ??= new Map<number, Tally>());
    add(issues.get(issue[event]!) ?? issues.set(issue[event]!, none()).get(issue[event]!)!, run);
  }

  const named = (tallies: Tally[]): Group[] =>
    present(tallies)
      .map(([word, tally]) => ({ name: index.name(word), ...tally }))
      .sort(dearestFirst);
  const rounds = present(by.round);
  const total = none();
  for (const [, tally] of rounds) for (const key of Object.keys(total) as (keyof Tally)[]) total[key] += tally[key];
  return {
    total: { ...total, reworkUsd },
    by: {
      stage: named(by.stage),
      repo: named(by.repo),
      backend: named(by.backend),
      role: named(by.role),
      round: rounds.map(([number, tally]) => ({ name: `${number}${number === LAST_ROUND ? '+' : ''}`, ...tally })),
    },
    costliest: costliestOf(byIssue).map(({ repo: word, ...tally }) => ({ repo: index.name(word), ...tally })),
  };
}

/** Keeps the few dearest as it goes, since sorting every issue would take longer than all the adding. */
function costliestOf(byIssue: Map<number, Tally>[]): (Tally & { repo: number; issue: number })[] {
  let top: ReturnType<typeof costliestOf> = [];
  for (const [repo, issues] of present(byIssue)) {
    issues.forEach((tally, issue) => {
      const last = top[COSTLIEST - 1];
      if (last && dearestFirst(tally, last) >= 0) return;
      top = [...top, { ...tally, repo, issue }].sort(dearestFirst).slice(0, COSTLIEST);
    });
  }
  return top;
}

function none(): Tally {
  return { runs: 0, failed: 0, timedOut: 0, stopped: 0, unpriced: 0, costUsd: 0, tokens: 0, seconds: 0 };
}

function dearestFirst(a: Tally, b: Tally): number {
  return b.costUsd - a.costUsd || b.tokens - a.tokens;
}
