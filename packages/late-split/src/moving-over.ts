import { plan, timestamp, type Guard, type Issue, type Plan } from '@org/registry';
import { cycleEnded, late, type LateFacts } from './facts.ts';
import { hold, holdMarker } from './hold.ts';
import { snapshotRef } from './split.ts';

/** Puts a cycle that chipping-orchestrator began into the terms that the other guards read. */
export const movingOver: Guard = {
  name: 'late_moving_over',
  priority: -15,
  appliesTo: 'unended',
  overrides: true,

  async decide(issue) {
    const state = late(issue);
    if (state.late_consumers?.length && !state.late_snapshots) return findSnapshot(issue);
    if (!state.late_candidate_sha || state.late_frozen_at) return undefined;
    // It keeps the commit on record after a split or a cancellation.
    if (!issue.stage.traits.adjudicates || state.late_cancelled) return plan().change(cycleEnded(issue));
    // Its state is adopted first, which anything written before would prevent.
    if (state.rev === undefined && issue.open) return undefined;

    const source = state.late_source_stage?.replace(/^workflow:/, '') ?? null;
    const live = plan().set<LateFacts>({ late_frozen_at: timestamp(issue.now), late_source_stage: source });
    const cycle = state.late_cycle_id ?? 1;
    return issue.pull?.body.startsWith(holdMarker(cycle)) ? hold(issue, cycle, live) : live;
  },
};

/** Both the parent and its children may name the commit. If neither does, the ref is left alone. */
async function findSnapshot(issue: Issue): Promise<Plan> {
  const { late_cycle_id: cycle, late_generation: generation, late_consumers: [first = 0] = [], ...state } = late(issue);
  const sha = state.late_candidate_sha ?? (await (await issue.relative(first))?.state())?.late_ancestry_snapshot_sha;
  return sha && cycle && generation
    ? plan().set<LateFacts>({ late_snapshots: [{ ref: snapshotRef(issue), sha, cycle, generation }] })
    : plan().change({ unset: ['late_consumers'] });
}
