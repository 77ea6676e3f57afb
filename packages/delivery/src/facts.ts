import { fact, stepsSchema, type Change, type FactsOf } from '@org/registry';
import * as v from 'valibot';

/** What a review is about. If any part changes, its verdict no longer applies. */
const subject = v.object({
  pr: fact.id,
  sha: fact.sha,
  requirements: fact.hash,
  report_revision: v.nullish(fact.id),
  report_content: v.nullish(fact.hash),
});

/** A report that is on the pull request: posted by us (`ready`), or by a person and checked by digest (`verified`). */
const report = v.object({
  pr: fact.id,
  sha: fact.sha,
  requirements: fact.hash,
  revision: fact.id,
  mode: v.picklist(['ready', 'verified']),
  /** Missing for a report in the pull request's description. */
  comment: v.optional(fact.id),
  hash: fact.hash,
});

/** A commit that is waiting to be pushed, with what is due when it lands. */
const candidate = v.object({
  sha: fact.sha,
  /** The commit that the checkout is on. It differs from `sha` for a rewrite, which needs no checkout at all. */
  from: v.optional(fact.sha),
  /** Whether it brings commits that the remote has never had, and is not just a report or a rewrite. */
  has_work: v.optional(fact.flag),
  /** The remote head that the push may replace. Missing if the branch is new. */
  lease: v.optional(fact.sha),
  stage: fact.text,
  host: fact.text,
  requirements: fact.hash,
  report: v.optional(
    v.object({ ...v.pick(report, ['revision', 'mode', 'comment', 'hash']).entries, text: v.optional(fact.text) }),
  ),
  /** Our own squash and docs commits stay under the approval. */
  keeps_approval: v.optional(fact.flag),
  if_refused: v.optional(fact.text),
  /** The pull request to open for a commit that is not the issue's work, and so does not resolve it. */
  opens: v.optional(v.object({ title: fact.text, body: fact.text })),
  landing: stepsSchema,
});

const evidence = v.object({
  subject,
  tested: fact.sha,
  tree: fact.sha,
  context: fact.hash,
  content: fact.hash,
  passed: v.optional(fact.flag),
  comment: v.optional(fact.id),
});

const approval = v.object({
  id: fact.text,
  /** The reviewed head, and the heads that our own later pushes made of it. */
  heads: v.array(fact.sha),
  /** `given` by the reviewer, `verified` by our own run of the verify commands, `handed` on to the next stage. */
  phase: v.picklist(['given', 'verified', 'handed']),
});

const ids = v.array(fact.id);

export const deliveryFacts = {
  candidate,
  /** One that was too large, and went back to the developer with what a person said of it. */
  returned_candidate: candidate,
  implementing_published_sha: fact.sha,
  implementing_published_lease: fact.sha,
  implementing_published_pr: fact.id,
  implementing_published_at: fact.time,
  /** The last head of somebody else's that we pushed on top of. */
  others_head_sha: fact.sha,
  /** The stage of the developer's last run, whose business anything unpushed in the checkout is. */
  dev_stage: fact.text,

  /** A discussion's plan: its commit, and once that is on a pull request, its file. */
  discussion_plan_sha: fact.sha,
  discussion_plan_path: fact.text,

  developer_report_current: report,
  developer_report_revision: fact.count,
  developer_report_owed: fact.flag,
  developer_report_rewrite_debt: v.object({
    pr: fact.id,
    branch: fact.text,
    previous_head: fact.sha,
    rewritten_head: fact.sha,
  }),
  conflict_round: fact.count,
  /** The head that we started a rebase from, and which its result may therefore replace. */
  conflict_replay_from_sha: fact.sha,
  conflict_replay_onto_sha: fact.sha,
  /** The newest commit of the base that the branch is known to stand on. */
  built_on_sha: fact.sha,

  /** The requirements whose change people have been told of. */
  drift_announced: fact.hash,
  /** Attempts in the 24 hours from `retry_window_start`. Opening the pull request clears them. */
  retry_count: fact.count,
  retry_window_start: fact.time,

  review_round: fact.count,
  review_subject: subject,
  review_approved_subject: subject,
  approval,
  /** The head that chipping-orchestrator had approved when we took the issue over. */
  approved_elsewhere: fact.sha,
  verification_evidence_current: evidence,
  verification_evidence_revision: fact.count,

  /** The findings of a reviewer or of the verify gate, until a fix for them has landed. */
  change_request: fact.text,
  /** Set if the findings are not from the review, whose rounds then start afresh once they are fixed. */
  change_request_is_free: fact.flag,
  pending_fix_reviewer_comment_id: fact.id,
  /** Set while people's feedback is being fixed. The ids say which, so that a retry can quote it again. */
  pending_fix_at: fact.time,
  pending_fix_issue_ids: ids,
  pending_fix_review_ids: ids,
  pending_fix_review_summary_ids: ids,

  docs_checked_sha: fact.sha,
  docs_verdict: v.picklist(['updated', 'no_change']),
};

/** Forgets a branch and its pull request, for an issue whose work goes on elsewhere. */
export const NOTHING_DELIVERED: Change = {
  unset: [
    ...Object.keys(deliveryFacts).filter((key) => !/^(retry_|drift_)/.test(key)),
    'pr_number',
    'branch',
    'dev_session_id',
  ],
};

declare module '@org/registry' {
  interface Facts extends FactsOf<typeof deliveryFacts> {}
}

export type Subject = v.InferOutput<typeof subject>;
export type Candidate = v.InferOutput<typeof candidate>;
export type Approval = v.InferOutput<typeof approval>;
