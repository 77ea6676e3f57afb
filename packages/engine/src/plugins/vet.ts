import { applyChanges } from '@org/pinned-state';
import { sha256 } from '@org/prompts';
import { Plan, stepsSchema, type Decider, type Decision, type Pass } from '@org/registry';
import * as v from 'valibot';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { AGENT_SPECS } from '../settings.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { mistypedKey } from '../state.ts';

export type Answer = Decision | Pass | undefined;
export type Kind = NonNullable<Answer>['kind'] | 'nothing';

const text = v.pipe(v.string(), v.nonEmpty());
const SHAPES = {
  nothing: v.undefined(),
  wait: v.object({ why: v.string(), until: v.optional(v.union([v.pipe(v.number(), v.finite()), v.literal('soon')])) }),
  pass: v.object({ notes: v.array(v.string()), ...v.pick(stepsSchema, ['changes', 'events']).entries }),
  plan: v.object({
    steps: stepsSchema,
    terms: v.object({ park: v.optional(v.object({ reason: text, detail: v.string() })) }),
  }),
  agent: v.object({
    handler: text,
    role: v.picklist(Object.keys(AGENT_SPECS)),
    prompt: text,
    session: v.optional(v.pipe(v.string(), v.regex(/^[a-z][a-z0-9_]*$/))),
  }),
  commands: v.object({ handler: text, commands: v.array(text), timeoutSeconds: v.pipe(v.number(), v.gtValue(0)) }),
};

/** Throws, before anything of it is done, if an answer is not one that the engine could carry out. */
export function vet(claimed: ClaimedIssue, answer: Answer, kinds: readonly Kind[], owner?: Decider): void {
  const kind = answer === undefined ? 'nothing' : (answer as { kind?: Kind } | null)?.kind;
  if (!kind || !kinds.includes(kind))
    throw new Error(`It returned ${kind ?? 'something else'}, and not one of: ${kinds.join(', ')}.`);
  if (kind === 'plan' && !(answer instanceof Plan))
    throw new Error('Its plan was not made by the `plan()` that it was given.');
  const [flaw] = v.safeParse(SHAPES[kind], answer).issues ?? [];
  if (flaw) throw new Error(`Its ${kind} is wrong at ${v.getDotPath(flaw) ?? 'the top'}: ${flaw.message}.`);

  if (answer?.kind === 'plan') vetPlan(claimed, answer);
  if (answer?.kind !== 'agent' && answer?.kind !== 'commands') return;
  const table = answer.kind === 'agent' ? 'results' : 'commandResults';
  if (!owner?.[table]?.[answer.handler]) throw new Error(`It has no handler "${answer.handler}" in its ${table}.`);
}

function vetPlan({ repo: { registry }, reading, rawState }: ClaimedIssue, { steps, terms }: Plan): void {
  const { to, effects, changes } = steps;
  if (terms.park && !registry.parks.has(terms.park.reason))
    throw new Error(`No plugin declares the park "${terms.park.reason}".`);
  if (to === true && !reading.stage.next)
    throw new Error(`The stage "${reading.stage.name}" has no next stage to advance to.`);
  if (typeof to === 'string' && !registry.stage(to).label)
    throw new Error(`The stage "${to}" has no label to move to.`);
  if (!reading.pull && effects.some((effect) => effect.kind === 'comment' && effect.on === 'pull'))
    throw new Error('It comments on a pull request, but the issue has none.');
  const key = mistypedKey(applyChanges(rawState, [...terms.records, ...changes]), registry);
  if (key !== undefined) throw new Error(`It would put the wrong kind of value in "${key}".`);
}

/** What changes by itself from step to step, and so is no sign of progress. */
const BOOKKEEPING =
  /^(rev|job|work_host|orchestrator_comment_ids|agent_runs_used|issue_\w+|last_review_\w+|\w+_(agent|resume_count|session_id|session_tokens))$/;

const madeInPass = new WeakMap<ClaimedIssue, Set<string>>();

/** Throws if a pass comes to the same plan from the same position again, which would comment or pay without end. */
export function vetProgress(claimed: ClaimedIssue, issue: Snapshot, { steps, terms }: Plan, head?: string): void {
  if (terms.park) return;
  const facts = Object.entries(issue.state).filter(([key]) => !BOOKKEEPING.test(key));
  const position = [issue.stage.name, facts.toSorted(([a], [b]) => (a < b ? -1 : 1)), issue.inbox.digest, head];
  const digest = sha256(JSON.stringify([position, claimed.droppedPlans, steps, terms]));
  const made = madeInPass.get(claimed) ?? new Set();
  if (made.has(digest)) throw new Error('It makes the same plan again. A plan must move on, park, or set a fact.');
  madeInPass.set(claimed, made.add(digest));
}
