import { usageReceipt } from '@org/delivery';
import { issueList } from '@org/family';
import { marker } from '@org/prompts';
import { plan, timestamp, wait, type Decision, type Guard, type Issue, type Plan } from '@org/registry';
import { cycleEnded, eventFields, late, type LateFacts } from './facts.ts';
import { handBack } from './hold.ts';
import { abandonBranch, snapshotRef } from './split.ts';

const UNDELETED = 'late_cleanup_failed';

/** Sees a late cycle to its end, whatever people do to the issue meanwhile. */
export const cycleKeeper: Guard = {
  name: 'late_cycle',
  priority: -10,
  appliesTo: 'unended',
  overrides: true,
  transitions: ['decomposing', 'rejected'],
  parks: {
    [UNDELETED]: {
      summary: "The remote refused to delete this issue's snapshot, which no child needs any more.",
      remedy: 'Allow the deletion, or delete the ref yourself.',
      endsOn: 'continue',
    },
  },

  async decide(issue): Promise<Decision | undefined> {
    const { late_candidate_sha: sha, late_snapshots: snapshots = [], ...state } = late(issue);
    const isCancelling = state.late_cancelled && !state.late_terminal_confirmed;
    if (!sha && snapshots.length === 0 && !isCancelling) return undefined;

    // A pull request that a person has merged or closed ends the issue as it always does.
    if (sha && issue.pull?.open === false && state.late_result_verdict !== 'split')
      return issue.stage.traits.adjudicates || issue.stage.name === state.late_source_stage
        ? handBack(issue)
        : plan().goTo('decomposing');
    const wasClosed = !issue.open || (await issue.closings()) > (state.late_closings ?? Infinity);
    if (wasClosed && !isCancelling && (sha || !issue.stage.traits.delivering)) return cancel(issue);
    if (sha) return issue.stage.traits.adjudicates ? undefined : plan().goTo('decomposing');

    const consumers = await Promise.all((state.late_consumers ?? []).map((child) => issue.relative(child)));
    if (consumers.some((child) => child?.open))
      return isCancelling ? wait('its children still use its snapshot') : undefined;
    if (snapshots.length === 0) return reject(issue);
    // A cancelled issue is closed, and hears no command, so there the deletion is simply tried again.
    if (isCancelling) return reclaim(issue);
    return issue.park?.reason === UNDELETED ? undefined : reclaim(issue, UNDELETED);
  },
};

/** The children are left as they are. The commit is kept under a ref of this host's, since nothing else may have it. */
async function cancel(issue: Issue): Promise<Plan> {
  const {
    late_candidate_sha: sha,
    late_cycle_id: cycle,
    late_snapshots: snapshots,
    late_consumers: consumers = [],
  } = late(issue);
  const first =
    consumers.length > 0 ? ` It is labelled \`rejected\` once these children are closed: ${issueList(consumers)}.` : '';
  const receipt = marker(`late-cancellation:issue=${issue.number}:cycle=${cycle}`);
  const cancelled = plan()
    .comment(
      `Closing this issue has cancelled the work on its oversized change.${first} To start afresh, reopen it and remove \`rejected\`.`,
      { receipt },
    )
    .change(cycleEnded(issue))
    .set<LateFacts>({ late_cancelled: true, late_cancelled_at: timestamp(issue.now), candidate: null })
    .emit('late_cancellation', eventFields(issue));
  if (!sha) return cancelled;

  const ref = snapshotRef(issue);
  const needsKeeping = !snapshots?.some((snapshot) => snapshot.ref === ref) && (await issue.git.history.resolve(sha));
  const kept = needsKeeping ? cancelled.effect({ kind: 'save_ref', ref, sha, onRemote: false }) : cancelled;
  return kept.followedBy(abandonBranch(issue, `#${issue.number} was closed, so this is closed too.`, receipt).steps);
}

function reclaim(issue: Issue, ifRefused?: string): Plan {
  const { late_snapshots: snapshots = [], late_consumers: consumers = [] } = late(issue);
  const { cycle, generation } = snapshots.at(-1) ?? {};
  const deleted = snapshots.reduce(
    (steps, { ref, sha }) => steps.effect({ kind: 'delete_ref', ref, sha, ifRefused }),
    plan(),
  );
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
