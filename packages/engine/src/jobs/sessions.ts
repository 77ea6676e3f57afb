import { combineTokens, NO_TOKENS, type AgentExit, type Tokens } from '@org/agents';
import { briefing, news } from '@org/prompts';
import { fact, timestamp, type AgentJob, type Change, type Role } from '@org/registry';
import * as v from 'valibot';
import { AGENT_SPECS, AGENT_TIMEOUT, DEV_SESSION_MAX_RESUMES, REVIEW_TIMEOUT } from '../settings.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { EngineState } from '../state.ts';
import type { AgentRequest, Origin } from './spool.ts';

/** The prefix of each role's session keys. Reviewers keep no session. */
const SESSIONS = { developer: 'dev', decomposer: 'decomposer', reviewer: undefined } as const satisfies Record<
  Role,
  unknown
>;

/** Picks the agent and the session, and frames the task with the issue and whatever is unread. */
export function agentRequest(issue: Snapshot, job: AgentJob, origin: Origin): AgentRequest {
  const { state, inbox } = issue;
  const session = SESSIONS[job.role];
  const maxResumes = issue.setting(DEV_SESSION_MAX_RESUMES) || Infinity;
  const resumable = session && !job.fresh && (state[`${session}_resume_count`] ?? 0) < maxResumes;
  const sessionId = resumable ? state[`${session}_session_id`] : undefined;
  const reviewTimeout = job.role === 'reviewer' ? issue.setting(REVIEW_TIMEOUT) : undefined;
  return {
    ...origin,
    kind: 'agent',
    role: job.role,
    spec: (session && state[`${session}_agent`]) ?? issue.setting(AGENT_SPECS[job.role]).text,
    timeoutSeconds: reviewTimeout ?? issue.setting(AGENT_TIMEOUT),
    briefing: briefing(issue, job.prompt),
    resume: sessionId === undefined ? undefined : { sessionId, prompt: news(issue, job.prompt) },
    requirements: inbox.requirements,
    delivers: inbox.markRead,
  };
}

/** A role keeps the agent that it started with, whatever the settings say later. */
export function lockAgent({ role, spec }: AgentRequest): Change {
  return { set: { [`${SESSIONS[role] ?? 'review'}_agent`]: spec } };
}

/** What one run used. Some CLIs report the session's running total, so the total before the run is taken off. */
export function tokensOf(state: EngineState, request: AgentRequest, exit: AgentExit): Tokens {
  const { usage } = exit;
  const session = SESSIONS[request.role];
  if (!usage?.cumulative || !session || !wasResumed(request, exit)) return usage?.tokens ?? NO_TOKENS;
  const before = state[`${session}_session_tokens`] ?? NO_TOKENS;
  return combineTokens(usage.tokens, before, (total, earlier) => Math.max(0, total - earlier));
}

export function sessionAfter(request: AgentRequest, exit: AgentExit, now: number): Change {
  const session = SESSIONS[request.role];
  const sessionId = v.is(fact.sessionId, exit.sessionId) && !isSessionDead(exit) ? exit.sessionId : null;
  if (!session) return { set: { last_review_session_id: sessionId, last_review_at: timestamp(now) } };

  const total = exit.usage?.cumulative ? { [`${session}_session_tokens`]: exit.usage.tokens } : {};
  if (wasResumed(request, exit) && !isSessionDead(exit)) return { set: total, add: { [`${session}_resume_count`]: 1 } };
  return {
    unset: [`${session}_session_tokens`],
    set: { ...total, [`${session}_session_id`]: sessionId, [`${session}_resume_count`]: 0 },
  };
}

/** Whether the run was meant to continue a session that turned out to be gone or full, and so needs a fresh one. */
export function needsFreshSession({ resume }: AgentRequest, exit: AgentExit): boolean {
  return resume !== undefined && isSessionDead(exit);
}

function isSessionDead({ failure }: AgentExit): boolean {
  return failure?.class === 'lost_session' || failure?.class === 'overflow';
}

/** A CLI may answer an unknown session id by quietly starting a new session. */
function wasResumed({ resume }: AgentRequest, { sessionId }: AgentExit): boolean {
  return resume !== undefined && (sessionId ?? resume.sessionId) === resume.sessionId;
}
