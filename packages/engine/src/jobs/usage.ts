import { parseSpec, type AgentExit } from '@org/agents';
import type { AgentRun, Change, WorkflowEvent } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { UNPRICED_RATE } from '../settings.ts';
import type { EngineState } from '../state.ts';
import { tokensOf } from './sessions.ts';
import type { AgentRequest } from './spool.ts';

/** The fields that every event about a run has. */
export function runFields(state: EngineState, { role, spec, stage }: AgentRequest): Record<string, unknown> {
  return {
    stage,
    agent: parseSpec(spec).backend,
    agent_role: role,
    review_round: state.review_round ?? 0,
    retry_count: state.retry_count ?? 0,
  };
}

/** What a run with no reported cost counts as against the ceilings. One stopped with no figures counts as a million tokens. */
export function assumedCost({ repo, state }: ClaimedIssue, request: AgentRequest, exit: AgentExit): number {
  if (exit.usage?.costUsd !== undefined) return 0;
  const { input, output, cacheRead, cacheWrite } = tokensOf(state, request, exit);
  const unmetered = !exit.usage && exit.stoppedBy === 'timeout';
  return (unmetered ? 1 : (input + output + cacheRead + cacheWrite) / 1e6) * repo.settings.get(UNPRICED_RATE);
}

export function outcomeOf({ message = '', failure, exitCode, stoppedBy }: AgentExit): AgentRun['outcome'] {
  // A CLI that had answered and then failed to exit was stopped by us, and its answer stands.
  if (!failure && message.trim() !== '' && (exitCode === 0 || stoppedBy !== undefined)) return 'answered';
  return stoppedBy === 'timeout' ? 'timeout' : 'failed';
}

/** Adds one run to the issue's totals, and describes it for the event files. */
export function usageOf(
  claimed: ClaimedIssue,
  request: AgentRequest,
  exit: AgentExit,
  seconds: number,
): { change: Change; event: WorkflowEvent } {
  const { state } = claimed;
  const { usage } = exit;
  const { input, output, cached, cacheRead, cacheWrite } = tokensOf(state, request, exit);
  const source = usage ? (usage.costUsd === undefined ? 'unknown-price' : 'reported') : 'no-usage';
  return {
    change: {
      add: {
        issue_agent_runs: 1,
        issue_total_tokens: Math.round(input + output + cacheRead + cacheWrite),
        issue_total_cost_usd: usage?.costUsd ?? 0,
        issue_unpriced_usd: assumedCost(claimed, request, exit),
      },
      merge: { issue_cost_sources: [source] },
    },
    event: {
      event: 'agent_exit',
      ...runFields(state, request),
      agent_spec: request.spec,
      session_id: exit.sessionId,
      resume_session_id: request.resume?.sessionId,
      duration_s: seconds,
      exit_code: exit.exitCode,
      outcome: outcomeOf(exit) === 'failed' && exit.stoppedBy === 'shutdown' ? 'stopped' : outcomeOf(exit),
      timed_out: exit.stoppedBy === 'timeout',
      input_tokens: input,
      output_tokens: output,
      cached_tokens: cached,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
      models: usage?.models,
      turns: usage?.turns,
      cost_usd: usage?.costUsd,
      cost_source: source,
    },
  };
}
