import { combineTokens, NO_TOKENS, type AgentExit, type Tokens } from '@org/agents';
import { briefing, FINISH_COMMAND_PROMPT, news } from '@org/prompts';
import { fact, timestamp, type AgentJob, type Change, type Role } from '@org/registry';
import * as v from 'valibot';
import { AGENT_SPECS, AGENT_TIMEOUT, DEV_SESSION_MAX_RESUMES, REVIEW_TIMEOUT } from '../settings.ts';
import { claimBehind, type Snapshot } from '../snapshot/snapshot.ts';
import { engineFacts, factAt, type EngineState } from '../state.ts';
import { changesHost } from './returning-host.ts';
import type { AgentRequest, Origin } from './spool.ts';

/** The prefix of each role's session keys. Reviewers keep no session. */
const SESSIONS = { developer: 'dev', decomposer: 'decomposer', reviewer: undefined } as const satisfies Record<
  Role,
  unknown
>;

const SILENCES_BEFORE_RETIREMENT = 2;

function sessionOf({ role, session }: Pick<AgentJob, 'role' | 'session'>): string | undefined {
  return session ?? SESSIONS[role];
}

const kept = v.object({
  agent: v.fallback(v.optional(fact.text), undefined),
  session_id: v.fallback(v.optional(fact.sessionId), undefined),
  resume_count: v.fallback(fact.count, 0),
  session_tokens: v.fallback(v.optional(engineFacts.dev_session_tokens), undefined),
});

/** What the state holds of a session. A plugin's own has no declared keys, so a value that is wrong counts as none. */
function sessionIn(state: EngineState, name: string | undefined): v.InferOutput<typeof kept> {
  const values = Object.keys(kept.entries).map((key) => [key, name && factAt(state, `${name}_${key}`)]);
  return v.parse(kept, Object.fromEntries(values));
}

/** Picks the agent and the session, and frames the task with the issue and whatever is unread. */
export function agentRequest(issue: Snapshot, job: AgentJob, origin: Origin): AgentRequest {
  const { state, inbox } = issue;
  const session = sessionOf(job);
  const { agent, session_id: id, resume_count: resumes } = sessionIn(state, session);
  const pinned = job.fresh ? undefined : id;
  const isWorn = resumes >= (issue.setting(DEV_SESSION_MAX_RESUMES) || Infinity);
  // A reply to a reviewer's park is read by the reviewer, and the developer hears of it next time.
  const shownUpTo = (session === 'dev' ? state.dev_read_comment_id : undefined) ?? Infinity;
  const missed = inbox.all.filter(
    (message) => message.surface === 'issue' && message.id > shownUpTo && !inbox.unread.includes(message),
  );
  const reviewTimeout = job.role === 'reviewer' ? issue.setting(REVIEW_TIMEOUT) : undefined;
  return {
    ...origin,
    kind: 'agent',
    role: job.role,
    spec: agent ?? issue.setting(AGENT_SPECS[job.role]).text,
    timeoutSeconds: reviewTimeout ?? issue.setting(AGENT_TIMEOUT),
    briefing: briefing(issue, job.prompt),
    resume:
      pinned === undefined || isWorn || changesHost(claimBehind(issue))
        ? undefined
        : { sessionId: pinned, prompt: news(issue, job.prompt, missed) },
    isAttempt: job.isAttempt && pinned === undefined,
    ifCutOff: job.ifCutOff,
    rebaseOnto: job.rebaseOnto,
    session: job.session,
    inWorktree: job.inWorktree,
    ifTrespassing: job.ifTrespassing,
    judgesCheckout: job.judgesCheckout,
    requirements: inbox.requirements,
    delivers: deliveryOf(issue, job),
    input: inbox.digest,
  };
}

/** What a run marks as read. An inserted stage or a conversation may read new requirements, but is not who acts on them. */
function deliveryOf({ inbox, stage, state }: Snapshot, job: AgentJob): Change {
  const { markRead } = inbox;
  if (inbox.drift && stage.traits.inserted && job.role !== 'developer') return { set: { tried_input: inbox.digest } };
  const cursor = markRead.raise?.['last_action_comment_id'] ?? 0;
  const raise = { ...markRead.raise, ...(sessionOf(job) === 'dev' && { dev_read_comment_id: cursor }) };
  const leavesEdit = inbox.edited && stage.traits.converses && state.dev_agent !== undefined;
  return { ...(!leavesEdit && markRead), raise, unset: ['tried_input'] };
}

/** A role keeps the agent that it started with, whatever the settings say later. */
export function lockAgent(request: AgentRequest): Change {
  return { set: { [`${sessionOf(request) ?? 'review'}_agent`]: request.spec } };
}

/** What one run used. Some CLIs report the session's running total, so the total before the run is taken off. */
export function tokensOf(state: EngineState, request: AgentRequest, exit: AgentExit): Tokens {
  const { usage } = exit;
  const session = sessionOf(request);
  if (!usage?.cumulative || !session || !wasResumed(request, exit)) return usage?.tokens ?? NO_TOKENS;
  const before = sessionIn(state, session).session_tokens ?? NO_TOKENS;
  return combineTokens(usage.tokens, before, (total, earlier) => Math.max(0, total - earlier));
}

/** The run that the engine owes at once: a fresh session for one that is gone or full, or one continuation. */
export function sequelOf(request: AgentRequest, exit: AgentExit): AgentRequest | undefined {
  if (request.resume && isDead(exit)) return { ...request, resume: undefined };
  if (exit.failure?.class !== 'unfinished' || request.continues || !v.is(fact.sessionId, exit.sessionId))
    return undefined;
  return {
    ...request,
    continues: true,
    isAttempt: false,
    resume: { sessionId: exit.sessionId, prompt: FINISH_COMMAND_PROMPT },
  };
}

/** Which session the role has after a run. `wasRefused` means that the provider, and not the session, failed. */
export function sessionAfter(
  state: EngineState,
  request: AgentRequest,
  exit: AgentExit,
  wasRefused: boolean,
): Change[] {
  const session = sessionOf(request);
  const reported = v.is(fact.sessionId, exit.sessionId) ? exit.sessionId : undefined;
  if (!session) return [{ set: { last_review_session_id: reported ?? null, last_review_at: timestamp(Date.now()) } }];
  // A new session that was refused before it did anything may not even hold its briefing.
  if (wasRefused && !request.resume && !exit.usage) return [];

  const resumed = wasResumed(request, exit);
  const id = resumed ? request.resume?.sessionId : reported;
  const wasSilent = !wasRefused && !exit.message?.trim() && exit.stoppedBy !== 'timeout';
  const silences = wasSilent ? (resumed ? (state.silent_park_count ?? 0) : 0) + 1 : 0;
  const failed = isDead(exit) ? exit.failure?.class : silences >= SILENCES_BEFORE_RETIREMENT && 'silent';
  const retired = state.dev_session_retirement?.session_ids ?? [];
  const keeps = id !== undefined && !failed && !retired.includes(id);

  const before = sessionIn(state, session);
  const total = exit.usage?.cumulative ? exit.usage.tokens : resumed && before.session_tokens;
  const after = {
    [`${session}_session_id`]: keeps ? id : null,
    [`${session}_resume_count`]: keeps && resumed ? before.resume_count + 1 : 0,
    [`${session}_session_tokens`]: (keeps && total) || undefined,
  };
  if (session !== 'dev') return [{ set: after }];
  const ids = [...new Set([...retired, request.resume?.sessionId ?? id].flatMap((one) => one ?? []))];
  const retirement = failed ? { dev_session_retirement: { session_ids: ids, reason: failed } } : {};
  return [{ set: { ...after, ...retirement, silent_park_count: keeps ? silences : 0 } }];
}

function isDead({ failure }: AgentExit): boolean {
  return failure?.class === 'lost_session' || failure?.class === 'overflow';
}

/** A CLI may answer a resume with a new session id. */
function wasResumed({ resume }: AgentRequest, { sessionId }: AgentExit): boolean {
  return resume !== undefined && (sessionId ?? resume.sessionId) === resume.sessionId;
}
