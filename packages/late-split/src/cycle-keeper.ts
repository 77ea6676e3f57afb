import { usageReceipt } from '@org/delivery';
import { marker } from '@org/prompts';
import { plan, timestamp, wait, type Decision, type Guard, type Issue, type Plan } from '@org/registry';
import { eventFields, late, retired, type LateFacts } from './facts.ts';
import { release } from './hold.ts';
import { abandonBranch, snapshotRef } from './split.ts';

/** Sees a late cycle to its end, whatever people do to the issue meanwhile. */
export const cycleKeeper: Guard = {
  name: 'late_cycle',
  priority: -10,
  appliesTo: 'unended',
  overrides: true,
  transitions: ['decomposing', 'rejected'],

  async decide(issue): Promise<Decision | undefined> {
    const { late_candidate_sha: sha, late_snapshots: snapshots = [], ...state } = late(issue);
    const isCancelling = state.late_cancelled && !state.late_terminal_confirmed;
    if (!sha && snapshots.length === 0 && !isCancelling) return undefined;

    // A pull request that a person has merged or closed ends the issue as it always does.
    const hasEnded = sha && issue.pull?.open === false && state.late_result_verdict !== 'split';
    if (hasEnded)
      return release(issue)
        .followedBy(retired(issue, true).steps)
        .goTo(state.late_source_stage ?? 'implementing');
    const wasClosed = !issue.open || (await issue.closings()) > (state.late_closings ?? Infinity);
    if (wasClosed && !isCancelling && (sha || !issue.stage.traits.delivering)) return cancel(issue);
    if (sha) return issue.stage.traits.adjudicates ? undefined : plan().goTo('decomposing');

    const consumers = await Promise.all((state.late_consumers ?? []).map((child) => issue.relative(child)));
    if (consumers.some((child) => child?.open))
      return isCancelling ? wait('its children still use its snapshot') : undefined;
    return snapshots.length > 0 ? reclaim(issue) : reject(issue);
  },
};

/** The children are left as they are. The commit is kept under a ref of this host's, since nothing else may have it. */
async function cancel(issue: Issue): Promise<Plan> {
  const { late_candidate_sha: sha, late_cycle_id: cycle, late_snapshots: snapshots } = late(issue);
  const receipt = marker(`late-cancellation:issue=${issue.number}:cycle=${cycle}`);
  const cancelled = plan()
    .comment(
      'Closing this issue has cancelled the work on its oversized change. To start afresh, reopen it and remove `rejected`.',
      { receipt },
    )
    .followedBy(retired(issue, true).steps)
    .set<LateFacts>({ late_cancelled: true, late_cancelled_at: timestamp(issue.now), candidate: null })
    .emit('late_cancellation', eventFields(issue));
  if (!sha) return cancelled;

  const ref = snapshotRef(issue);
  const needsKeeping = !snapshots?.some((snapshot) => snapshot.ref === ref) && (await issue.git.history.resolve(sha));
  const kept = needsKeeping ? cancelled.effect({ kind: 'save_ref', ref, sha, onRemote: false }) : cancelled;
  return kept.followedBy(abandonBranch(issue, `#${issue.number} was closed, so this is closed too.`, receipt).steps);
}

function reclaim(issue: Issue): Plan {
  const { late_snapshots: snapshots = [], late_consumers: consumers = [] } = late(issue);
  const { cycle, generation } = snapshots.at(-1) ?? {};
  const deleted = snapshots.reduce((steps, { ref, sha }) => steps.effect({ kind: 'delete_ref', ref, sha }), plan());
  const receipt = marker(`late-release owner=${issue.number} cycle=${cycle} generation=${generation}`);
  const body = [
    `The snapshot that this was cut from has been deleted, since all of #${issue.number}'s children are closed.`,
  ];
  return consumers
    .reduce((steps, child) => steps.effect({ kind: 'tell', issue: child, body, receipt }), deleted)
    .change({ unset: ['late_snapshots', 'late_consumers'] })
    .emit('late_cleanup', { ...eventFields(issue), resource: 'snapshot_ref', outcome: 'reclaimed' });
}

function reject({ state }: Issue): Plan {
  const receipt = usageReceipt(state);
  return (receipt ? plan().comment(receipt) : plan())
    .set<LateFacts>({ late_terminal_confirmed: true })
    .goTo('rejected');
}
