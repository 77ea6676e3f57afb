import { defuse, paragraphs, pathList, visible } from '@org/prompts';
import { recordsFromComments } from '@org/delivery';
import { plan, timestamp, type Park, type Plan } from '@org/registry';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { FOREIGN_SHAPES, type EngineFacts } from '../state.ts';

/** The keys that chipping-orchestrator holds only while an operation is half done. */
const IN_FLIGHT = [
  /^agent_run_(reservation|fingerprint|owed_started)$/,
  /^(retry_cap|agent_run_limit|late_park)_notice$/,
  /^(developer_report_(delivery|pending)|verification_evidence_pending|review_returned_verdict|in_review_handoff_pending)$/,
  /^(fixing_round|validating_reviewer|docs_drift_unwind|pending_auto_base_rebase)_/,
  /^(docs_settled_sha|auto_base_rebase_failed_verification|read_only_anchor_sha)$/,
  /^conflict_(settled|preamble|handed|resume|replay)_/,
  /^discussion_(round_open|base_sha|publishing_sha)$/,
  /^late_(approved_|collapse_|rewrite_|held_authorization_|restart_|phase$|links_announced$|owner_check_pending$)/,
];

export const adoptionParks: Readonly<Record<string, Park>> = {
  unfinished_handover: {
    summary: 'chipping-orchestrator left this issue in the middle of an operation, which cannot be finished here.',
    remedy: 'Check the branch and the pull request. Going on repeats the current stage from what is there.',
    endsOn: ['reply', 'continue'],
    beforeRun: true,
  },
};

/** Works out, once, what our state would hold for an issue that chipping-orchestrator left. */
export async function adopt(issue: Snapshot): Promise<Plan> {
  const { state, stage, pull, inbox } = issue;
  const findings = pull?.ownComments.find(({ id }) => id === state.pending_fix_reviewer_comment_id)?.body;
  // Its cursor for the pull request's conversation covers the issue's thread too.
  const read = inbox.unread.filter(
    ({ surface, id }) => surface === 'issue' && id <= Math.min(inbox.baselineId, state.pr_last_comment_id ?? 0),
  );
  const head = stage.traits.needsApproval && pull?.open ? (await issue.git.remote()).head : undefined;
  const approved = head && (await wasReviewed(issue, head)) ? head : undefined;

  const adopted = plan()
    .record({ ...Object.fromEntries(FOREIGN_SHAPES.map((key) => [key, null])), ...recordsFromComments(issue) })
    // A head that was pushed since the review gets a report and a review of its own.
    .record(head && !approved ? { developer_report_owed: true } : {})
    .record<EngineFacts>({
      adopted_at: timestamp(issue.now),
      approved_elsewhere: approved ?? null,
      change_request: findings && !state.pending_fix_at ? defuse(visible(findings)).trim() : null,
      last_action_comment_id: read.at(-1)?.id ?? state.last_action_comment_id ?? null,
    });
  const unfinished = Object.entries(state).filter(
    ([key, value]) => value !== false && IN_FLIGHT.some((pattern) => pattern.test(key)),
  );
  if (unfinished.length > 0) {
    return adopted.park(
      'unfinished_handover',
      paragraphs('Its state still holds:', pathList(unfinished.map(([key]) => key))),
    );
  }
  const park = { stage: stage.name, at: timestamp(issue.now), retries: 0 };
  return state.awaiting_human ? adopted.record<EngineFacts>({ park }) : adopted;
}

/** Whether the head is one that chipping-orchestrator passed, or a squash of the one that it reviewed. */
async function wasReviewed({ state, git: { history } }: Snapshot, head: string): Promise<boolean> {
  if (head === state.docs_checked_sha) return true;
  const reviewed = state.review_approved_subject && (await history.resolve(state.review_approved_subject.sha));
  return reviewed !== undefined && (await history.tree(reviewed)) === (await history.tree(head));
}
