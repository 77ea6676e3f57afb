import { plan, type Issue, type Patch, type Plan } from '@org/registry';
import { MAX_REVIEW_ROUNDS } from './settings.ts';

/** Ends a round of fixing, whoever asked for it. */
export const NOTHING_TO_FIX: Patch = {
  change_request: null,
  pending_fix_reviewer_comment_id: null,
  pending_fix_at: null,
  pending_fix_issue_ids: null,
  pending_fix_review_ids: null,
  pending_fix_review_summary_ids: null,
};

/** Posts findings on the pull request and hands them to the developer. They must be safe to post already. */
export function requestChanges(issue: Issue, source: string, findings: string, before: Plan = plan()): Plan {
  const round = `round ${(issue.state.review_round ?? 0) + 1}/${issue.setting(MAX_REVIEW_ROUNDS)}`;
  return before
    .record({ ...NOTHING_TO_FIX, change_request: findings, approval: null })
    .commentOnPull([`### Changes requested by ${source} (${round})\n\n`, { fact: 'change_request' }], {
      saveIdAs: 'pending_fix_reviewer_comment_id',
    })
    .goTo('fixing');
}
