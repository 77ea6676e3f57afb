import { lateSlice } from '@org/prompts';
import { fact, type Change, type FactsOf, type Issue, type Patch } from '@org/registry';
import * as v from 'valibot';

const verdict = {
  late_result_verdict: v.picklist(['single', 'split', 'question']),
  late_result_category: fact.text,
  late_result_question: fact.text,
  late_result_split_blocker: fact.text,
  late_result_rationale: fact.text,
  late_result_children: v.array(lateSlice),
};

/** One oversized commit under adjudication, frozen as it was measured. */
const generation = {
  ...verdict,
  late_candidate_sha: fact.sha,
  late_base_sha: fact.sha,
  late_threshold: fact.count,
  late_additions: fact.count,
  late_source_stage: fact.text,
  late_frozen_at: fact.time,
  /** The description that the hold replaced. */
  late_plan_pr_body: fact.text,
};

export const lateFacts = {
  ...generation,
  late_cycle_id: fact.id,
  late_generation: fact.id,
  late_retired_cycle_id: fact.id,
  /** How often the issue had been closed when the cycle began. One more close cancels it, whatever happens afterwards. */
  late_closings: fact.count,
  late_snapshots: v.array(v.object({ ref: fact.ref, sha: fact.sha, cycle: fact.id, generation: fact.id })),
  late_cancelled_at: fact.time,
  late_terminal_confirmed: fact.flag,

  late_override_candidate_sha: fact.sha,
  late_override_fingerprint: fact.hash,
  late_exempt_sha: fact.sha,
  late_exempt_fingerprint: fact.hash,
};

export type LateFacts = FactsOf<typeof lateFacts>;

/** An authorization is given for one verdict, and goes with it. */
export const NO_VERDICT: Patch<LateFacts> = {
  ...Object.fromEntries(Object.keys(verdict).map((key) => [key, null])),
  late_override_candidate_sha: null,
};

export function late({ state }: Issue): Issue<LateFacts>['state'] {
  return state;
}

export const GENERATION_ENDED: Change = { unset: Object.keys(generation) };

/** The question is settled, so the next oversized commit begins a cycle of its own. */
export function cycleEnded(issue: Issue): Change {
  return { ...GENERATION_ENDED, set: { late_retired_cycle_id: late(issue).late_cycle_id } };
}

export function eventFields(issue: Issue): Record<string, unknown> {
  const state = late(issue);
  return {
    cycle_id: state.late_cycle_id,
    generation: state.late_generation,
    root_issue: state.late_ancestry_root_issue ?? issue.number,
    lineage_depth: state.late_ancestry_depth ?? 0,
    source_sha: state.late_candidate_sha,
    base_sha: state.late_base_sha,
    threshold: state.late_threshold,
    additions: state.late_additions,
  };
}
