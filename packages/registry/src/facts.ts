import * as v from 'valibot';

/** The state keys that an owner declares. Every key may be missing or null. */
export type FactSchemas = Readonly<Record<string, v.GenericSchema>>;

export type FactsOf<Schemas extends FactSchemas> = { readonly [Key in keyof Schemas]?: v.InferOutput<Schemas[Key]> };

/** Schemas for the kinds of value that facts are made of. State is input: people can edit it. */
export const fact = {
  count: v.pipe(v.number(), v.safeInteger(), v.minValue(0)),
  id: v.pipe(v.number(), v.safeInteger(), v.minValue(1)),
  sha: v.pipe(v.string(), v.regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/)),
  hash: v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/)),
  /** Goes on a command line, so it may not look like an option. */
  sessionId: v.pipe(v.string(), v.regex(/^\w[\w.:-]{0,199}$/)),
  /** A ref in our own namespace, which is all that we may create or delete besides an issue's branch. */
  ref: v.pipe(v.string(), v.regex(/^refs\/orchestrator(\/[\w-]+){2,}$/)),
  text: v.string(),
  flag: v.boolean(),
  time: v.pipe(
    v.string(),
    v.check((text) => !Number.isNaN(Date.parse(text))),
  ),
};

/** What every issue's state may hold, whatever plugins are loaded. */
export const commonFacts = {
  rev: fact.count,
  pickup_comment_id: fact.id,
  created_at: fact.time,
  merged_at: fact.time,
  closed_without_merge_at: fact.time,
  branch: v.pipe(v.string(), v.regex(/^orchestrator(\/[\w-]+(\.[\w-]+)*)+$/)),
  pr_number: fact.id,
  awaiting_human: fact.flag,
  park_reason: fact.text,
  user_content_hash: fact.hash,
  dev_agent: fact.text,
  dev_session_id: fact.sessionId,
  agent_runs_used: fact.count,
  issue_agent_runs: fact.count,
  issue_total_tokens: fact.count,
  issue_total_cost_usd: v.pipe(v.number(), v.minValue(0)),
  issue_cost_sources: v.array(fact.text),
};

/** The facts that plugins share. `@org/delivery` adds its own to this interface. */
export interface Facts extends FactsOf<typeof commonFacts> {}

/** New values for some facts. `null` empties one. */
export type Patch<Own = unknown> = { readonly [Key in keyof (Facts & Own)]?: (Facts & Own)[Key] | null };

/** A time as the state and the event files spell it. */
export function timestamp(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\.\d+Z$/, '+00:00');
}
