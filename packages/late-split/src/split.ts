import { NOTHING_DELIVERED } from '@org/delivery';
import { lateAttempt, splitInto } from '@org/family';
import { marker, type Slice } from '@org/prompts';
import { plan, type Issue, type Plan } from '@org/registry';
import { cycleEnded, eventFields, late, type LateFacts } from './facts.ts';
import { release } from './hold.ts';

export function snapshotRef(issue: Issue): string {
  const { late_cycle_id: cycle, late_generation: generation } = late(issue);
  return `refs/orchestrator/late-split/issue-${issue.number}/cycle-${cycle}/gen-${generation}`;
}

export function isSplitting(issue: Issue): boolean {
  const { split_attempt: attempt, late_cycle_id: cycle = 1, late_generation: generation = 1 } = late(issue);
  return attempt === lateAttempt(cycle, generation);
}

/** Closes the held pull request with a word of why, and lets go of the branch, whose commit is kept under `ref`. */
export function abandonBranch(issue: Issue, why: string, receipt: string): Plan {
  const closed = issue.pull ? release(issue).commentOnPull(why, { receipt }).effect({ kind: 'close_pull' }) : plan();
  return closed.effect({ kind: 'discard_branch', keptAs: snapshotRef(issue) });
}

/** Saves the commit on the remote, and only then makes children to cut their slices from it. */
export function lateSplit(issue: Issue): Plan {
  const state = late(issue);
  const {
    late_candidate_sha: sha = '',
    late_base_sha: base,
    late_cycle_id: cycle = 1,
    late_generation: generation = 1,
  } = state;
  const ref = snapshotRef(issue);
  const others = state.late_snapshots?.filter((snapshot) => snapshot.ref !== ref) ?? [];
  const saved = plan()
    .record<LateFacts>({ late_snapshots: [...others, { ref, sha, cycle, generation }] })
    .effect({ kind: 'save_ref', ref, sha, onRemote: true, ifRefused: 'late_snapshot_failed' })
    .emit('late_snapshot', eventFields(issue))
    .ifNoRoom('late_result_unrecordable');

  const budget = ({ estimated_added_lines: lines }: Slice): string =>
    `It should add about ${lines} lines, and may add at most ${state.late_threshold}.`;
  const root = state.late_ancestry_root_issue ?? issue.number;
  const split = splitInto(
    issue,
    {
      attempt: lateAttempt(cycle, generation),
      slices: state.late_result_children ?? [],
      rationale: state.late_result_rationale ?? '',
      umbrella: true,
      lineage: {
        root,
        depth: (state.late_ancestry_depth ?? 0) + 1,
        cycle,
        generation,
        snapshot_ref: ref,
        snapshot_sha: sha,
        snapshot_base: base,
      },
      closings: state.late_closings,
      since: Date.parse(state.late_frozen_at ?? ''),
      receipt: marker(`late-split:cycle=${cycle}:generation=${generation}`),
      budget,
    },
    saved,
  );
  const receipt = marker(`late-supersession:issue=${issue.number}:cycle=${cycle}:generation=${generation}`);
  return split
    .followedBy(
      abandonBranch(issue, `This is replaced by the smaller pull requests of #${issue.number}'s children.`, receipt)
        .steps,
    )
    .change(cycleEnded(issue), NOTHING_DELIVERED);
}
