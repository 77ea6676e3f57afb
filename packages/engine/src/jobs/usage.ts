import { parseSpec, type AgentExit } from '@org/agents';
import type { Change, WorkflowEvent } from '@org/registry';
import type { EngineState } from '../state.ts';
import { tokensOf } from './sessions.ts';
import type { AgentRequest } from './spool.ts';

/** The fields that every event about a run has. */
export function runFields(state: EngineState, { role, spec, stage }: AgentRequest): Record<string, unknown> {
  return { stage, agent: parseSpec(spec).backend, agent_role: role, review_round: state.review_round ?? 0 };
}

/** Adds one run to the issue's totals, and describes it for the event files. */
export function usageOf(
  state: EngineState,
  request: AgentRequest,
  exit: AgentExit,
  seconds: number,
): { change: Change; event: WorkflowEvent } {
  const { usage } = exit;
  const { input, output, cached, cacheRead, cacheWrite } = tokensOf(state, request, exit);
  const source = usage ? (usage.costUsd === undefined ? 'unknown-price' : 'reported') : 'no-usage';
  return {
    change: {
      add: {
        issue_agent_runs: 1,
        issue_total_tokens: Math.round(input + output + cacheRead + cacheWrite),
        issue_total_cost_usd: usage?.costUsd ?? 0,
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
