import {
  plan,
  timestamp,
  type Change,
  type Command,
  type Issue,
  type Park,
  type Plan,
  type WorkflowEvent,
} from '@org/registry';
import {
  MAX_AGENT_RUNS_PER_ISSUE,
  MAX_COST_PER_DAY_USD,
  MAX_COST_PER_ISSUE_USD,
  MAX_RETRIES_PER_DAY,
} from '../settings.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { EngineFacts, EngineState } from '../state.ts';
import { DAY_MS } from './host-ledger.ts';
import type { AgentRequest } from './spool.ts';

const LARGEST_GRANT = 50;
/** Just under what codex accepts, which is the least of the CLIs. */
const LONGEST_PROMPT = 1_000_000;

export const budgetParks: Readonly<Record<string, Park>> = {
  agent_run_limit: {
    summary: 'This issue has used all the agent runs that it is allowed.',
    endsOn: [],
    beforeRun: true,
  },
  prompt_too_large: {
    summary:
      'The issue and its unread comments are more than an agent can be given, and none of it is ever cut unread.',
    remedy: 'Shorten or delete some comments.',
    endsOn: 'continue',
    beforeRun: true,
  },
  retry_cap: {
    summary: 'This issue has used all its fresh attempts for the day.',
    endsOn: 'continue',
    beforeRun: true,
  },
  cost_limit: {
    summary: 'This issue has reached its cost ceiling.',
    remedy: 'Raise `MAX_COST_PER_ISSUE_USD`, or allow one run at a time.',
    endsOn: 'continue',
    beforeRun: true,
    heals: (issue) => !costsTooMuch(issue as Snapshot),
  },
  daily_cost_limit: {
    summary: "This host has reached today's cost ceiling, `MAX_COST_PER_DAY_USD`. A new day starts at 00:00 UTC.",
    endsOn: [],
    quiet: true,
    beforeRun: true,
    heals: (issue) => !dayCostsTooMuch(issue as Snapshot),
  },
};

/** The park to take in place of an agent run that cannot be afforded. */
export function overBudget(issue: Snapshot, request: AgentRequest): Plan | undefined {
  const { agent_runs_used: used = 0, waived_limit: waived } = issue.state;
  if (used >= allowanceOf(issue)) {
    return plan()
      .park('agent_run_limit', `It has used ${used}.`)
      .followedBy({
        events: [{ ...budgetEvent(issue, 'exhausted', used), agent_role: request.role, reason: 'agent_run_limit' }],
      })
      .emit('agent_run_limit', { phase: 'delivered' });
  }
  const { length } = request.briefing;
  if (length > LONGEST_PROMPT)
    return plan().park('prompt_too_large', `They come to ${length} characters, and the most is ${LONGEST_PROMPT}.`);
  if (costsTooMuch(issue) && waived !== 'cost_limit') {
    return plan().park('cost_limit', `Its runs count as $${costOf(issue.state).toFixed(2)}.`);
  }
  // A waiver of the cost ceiling is a person asking for this very run.
  const attempts =
    request.isAttempt && waived !== 'retry_cap' && waived !== 'cost_limit' ? attemptsToday(issue.state, issue.now) : 0;
  if (attempts >= (issue.setting(MAX_RETRIES_PER_DAY) || Infinity)) {
    return plan().park('retry_cap', `It has made ${attempts}.`).emit('retry_cap', { phase: 'delivered' });
  }
  const midnight = issue.now + DAY_MS - (Date.now() % DAY_MS);
  return dayCostsTooMuch(issue) ? plan().park('daily_cost_limit', '', { until: midnight }) : undefined;
}

/** An attempt is counted when it has run its course, so one that was killed or refused is free. */
export function countAttempt(state: EngineState, now: number): Change {
  const earlier = attemptsToday(state, now);
  return {
    set: { retry_count: earlier + 1, retry_window_start: earlier > 0 ? state.retry_window_start : timestamp(now) },
  };
}

export function budgetEvent(issue: Issue<EngineFacts>, phase: string, used: number): WorkflowEvent {
  const allowance = allowanceOf(issue);
  return {
    event: 'agent_run_budget',
    phase,
    used,
    configured: issue.setting(MAX_AGENT_RUNS_PER_ISSUE),
    allowance: Number.isFinite(allowance) ? allowance : 0,
    remaining: Number.isFinite(allowance) ? Math.max(0, allowance - used) : 'unlimited',
  };
}

export const addAgentRuns: Command = {
  word: 'add-agent-runs',
  example: '10',
  park: 'agent_run_limit',
  run(issue, argument) {
    const { agent_runs_used: used = 0 } = issue.state;
    const runs = /^\d+$/.test(argument) ? Number(argument) : 0;
    if (runs < 1 || runs > LARGEST_GRANT) return `it takes a number from 1 to ${LARGEST_GRANT}.`;
    return plan()
      .comment(`:heavy_plus_sign: This issue may use ${runs} more agent ${runs === 1 ? 'run' : 'runs'}.`)
      .set<EngineFacts>({ agent_run_allowance: used + runs })
      .followedBy({
        events: [{ ...budgetEvent(issue as Snapshot, 'extended', used), allowance: used + runs, remaining: runs }],
      })
      .emit('agent_run_limit', { phase: 'granted' });
  },
};

function allowanceOf(issue: Issue<EngineFacts>): number {
  const configured = issue.setting(MAX_AGENT_RUNS_PER_ISSUE);
  return configured === 0 ? Infinity : Math.max(configured, issue.state.agent_run_allowance ?? 0);
}

function attemptsToday({ retry_count: count = 0, retry_window_start: start = '' }: EngineState, now: number): number {
  return now - Date.parse(start) < DAY_MS ? count : 0;
}

function costOf({ issue_total_cost_usd: reported = 0, issue_unpriced_usd: assumed = 0 }: EngineState): number {
  return reported + assumed;
}

function costsTooMuch(issue: Snapshot): boolean {
  return costOf(issue.state) >= (issue.setting(MAX_COST_PER_ISSUE_USD) ?? Infinity);
}

function dayCostsTooMuch(issue: Snapshot): boolean {
  const ceiling = issue.setting(MAX_COST_PER_DAY_USD);
  return ceiling !== undefined && issue.ledger.spentToday() >= ceiling;
}
