import type { State } from '@org/pinned-state';
import { fact, stepsSchema, type Facts, type FactsOf, type Registry } from '@org/registry';
import * as v from 'valibot';

const journal = v.object({
  ...stepsSchema.entries,
  id: fact.text,
  to: v.optional(fact.text),
  /** What must still be true for the next effect to happen. */
  holds: v.object({
    stage: fact.text,
    open: fact.flag,
    pull_open: v.optional(fact.flag),
    park: v.optional(fact.text),
    head: v.optional(fact.sha),
    requirements: v.optional(fact.hash),
    /** The inbox's digest, where feedback would change what is said of an approved head. */
    input: v.optional(fact.hash),
  }),
});

const job = v.object({
  id: v.pipe(v.string(), v.uuid()),
  host: fact.text,
  /** When the run will have timed out. */
  expires_at: fact.time,
  /** The park that the job is a quiet retry of. */
  park: v.optional(fact.text),
});

const park = v.object({
  stage: fact.text,
  notice_id: v.optional(fact.id),
  /** When it began, or was last retried. */
  at: fact.time,
  retries: fact.count,
  until: v.optional(fact.time),
});

const tokens = v.object({
  input: fact.count,
  output: fact.count,
  cached: fact.count,
  cacheRead: fact.count,
  cacheWrite: fact.count,
});

/** The keys that only the engine reads. */
export const engineFacts = {
  journal,
  job,
  park,
  /** A person's answer to a park, until the run or the plan that it led to has finished. */
  resuming: v.object({
    reason: fact.text,
    by: v.picklist(['reply', 'continue']),
    stage: fact.text,
    notice_id: v.optional(fact.id),
  }),
  /** Names unread input that has had its chance to move the issue, and so ends no park. It is still unread. */
  tried_input: fact.hash,
  /** The limit that `continue` has set aside for the next run. */
  waived_limit: fact.text,
  /** The backend whose refusal the park is about. */
  refused_by: fact.text,
  transient_failures: v.object({ count: fact.count, retry_at: fact.time }),
  issue_unpriced_usd: v.pipe(v.number(), v.minValue(0)),
  /** Digests of an outsider's title and body: as a trusted person cleared them, and as they were last asked to. */
  vouched_text: fact.hash,
  unvouched_text: fact.hash,
  /** Whether our last push only rewrote the head that it replaced. */
  published_is_rewrite: fact.flag,
  /** The host that ran the last job, and so has the worktree and the sessions. */
  work_host: fact.text,
  adopted_at: fact.time,
  silent_park_count: fact.count,
  dev_session_retirement: v.object({ session_ids: v.array(fact.text), reason: v.nullish(fact.text) }),
  orchestrator_comment_ids: v.array(fact.id),
  last_action_comment_id: fact.count,
  pr_last_comment_id: fact.count,
  pr_last_review_comment_id: fact.count,
  pr_last_review_summary_id: fact.count,
  read_review_ids: v.array(fact.id),
  read_pull_texts: v.record(v.string(), fact.text),
  answered_command_ids: v.array(fact.id),
  requirements_revision: fact.hash,
  dev_resume_count: fact.count,
  /** How far down the issue's thread the developer's session has been shown. */
  dev_read_comment_id: fact.count,
  dev_session_tokens: tokens,
  decomposer_agent: fact.text,
  decomposer_session_id: fact.sessionId,
  decomposer_resume_count: fact.count,
  decomposer_session_tokens: tokens,
  late_agent: fact.text,
  late_session_id: fact.sessionId,
  late_resume_count: fact.count,
  late_session_tokens: tokens,
  agent_run_allowance: fact.count,
};

export type EngineFacts = FactsOf<typeof engineFacts>;
export type EngineState = Facts & EngineFacts;
export type Journal = v.InferOutput<typeof journal>;

/** Records that chipping-orchestrator lays out in its own way. They are rebuilt from the comments that they point to. */
export const FOREIGN_SHAPES = ['developer_report_current', 'verification_evidence_current'];

/** Whether chipping-orchestrator wrote this state, which counts no revisions. */
export function isPredecessors(state: State): boolean {
  return state['rev'] === undefined && Object.keys(state).length > 0;
}

/** The first declared key that holds the wrong kind of value. Unknown keys are nobody's business. */
export function mistypedKey(state: State, registry: Registry): string | undefined {
  for (const [key, value] of Object.entries(state)) {
    const schema = isPredecessors(state) && FOREIGN_SHAPES.includes(key) ? undefined : registry.facts.get(key);
    if (schema && isPresent(value) && !v.is(schema, value)) return key;
  }
  return undefined;
}

/** Call only on a state with no mistyped key. */
export function typed(state: State): EngineState {
  return Object.fromEntries(Object.entries(state).filter(([, value]) => isPresent(value)));
}

/** The reason of the park that stands. State from elsewhere may have a park with no name. */
export function parkOf(state: EngineState): string | undefined {
  return state.awaiting_human ? (state.park_reason ?? 'awaiting_reply') : undefined;
}

export function factAt(state: unknown, path: string): unknown {
  return path.split('.').reduce((value, key) => (value as State | null | undefined)?.[key], state);
}

/** The top-level key that `path` starts with, and its value with `value` put in. */
export function withFactAt(state: State, path: string, value: unknown): State {
  const [key = '', ...rest] = path.split('.');
  const inner = (state[key] ?? {}) as State;
  return { [key]: rest.length === 0 ? value : { ...inner, ...withFactAt(inner, rest.join('.'), value) } };
}

function isPresent(value: unknown): boolean {
  return value !== null && value !== undefined;
}
