import { plan, type Command, type Issue, type Park, type Plan, type WorkflowEvent } from '@org/registry';
import { MAX_AGENT_RUNS_PER_ISSUE } from '../settings.ts';
import type { EngineFacts, EngineState } from '../state.ts';

const LARGEST_GRANT = 50;

export const budgetParks: Readonly<Record<string, Park>> = {
  agent_run_limit: { summary: 'This issue has used all the agent runs that it is allowed.', endsOn: [] },
};

function allowanceOf(issue: Issue<EngineFacts>): number {
  const configured = issue.setting(MAX_AGENT_RUNS_PER_ISSUE);
  return configured === 0 ? Infinity : Math.max(configured, issue.state.agent_run_allowance ?? 0);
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

/** The park to take in place of an agent run that the issue cannot afford. */
export function overBudget(issue: Issue<EngineFacts>): Plan | undefined {
  const used = issue.state.agent_runs_used ?? 0;
  if (used < allowanceOf(issue)) return undefined;
  // A reply that would have started this run stays unread, and its park comes back with the grant.
  const displaced = issue.resumed?.by === 'reply' ? issue.resumed.park.reason : null;
  return plan()
    .park('agent_run_limit', `It has used ${used}.`)
    .set<EngineFacts>({ agent_run_limit_displaced: displaced })
    .followedBy({ events: [budgetEvent(issue, 'exhausted', used)] });
}

export const addAgentRuns: Command = {
  word: 'add-agent-runs',
  example: '10',
  park: 'agent_run_limit',
  run(issue, argument) {
    const runs = /^\d+$/.test(argument) ? Number(argument) : 0;
    if (runs < 1 || runs > LARGEST_GRANT) return `it takes a number from 1 to ${LARGEST_GRANT}.`;
    const { agent_runs_used: used = 0, agent_run_limit_displaced: displaced } = issue.state as EngineState;
    return plan()
      .comment(`:heavy_plus_sign: This issue may use ${runs} more agent ${runs === 1 ? 'run' : 'runs'}.`)
      .set<EngineFacts>({ agent_run_allowance: used + runs, agent_run_limit_displaced: null })
      .set(displaced ? { awaiting_human: true, park_reason: displaced } : {})
      .emit('agent_run_limit', { phase: 'granted' });
  },
};
