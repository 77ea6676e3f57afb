import { plan, type Issue, type Patch, type Plan } from '@org/registry';
import { MAX_REVIEW_ROUNDS } from './settings.ts';

/** Ends a round of fixing, whoever asked for it. */
export const NOTHING_TO_FIX: Patch = {
  change_request: null,
  change_request_is_free: null,
  pending_fix_reviewer_comment_id: null,
  pending_fix_at: null,
  pending_fix_issue_ids: null,
  pending_fix_review_ids: null,
  pending_fix_review_summary_ids: null,
};

export interface ChangeRequest {
  /** Who asks, as in "Changes requested by …". */
  readonly by: string;
  /** Markdown that is already safe to post. */
  readonly findings: string;
  /** For a source that counts rounds of its own. Otherwise the request spends a review round. */
  readonly round?: { readonly number: number; readonly of: number };
}

/** Posts findings on the pull request and hands them to the developer. */
export function requestChanges(issue: Issue, { by, findings, round }: ChangeRequest, before: Plan = plan()): Plan {
  const { number, of } = round ?? { number: (issue.state.review_round ?? 0) + 1, of: issue.setting(MAX_REVIEW_ROUNDS) };
  return before
    .record({ ...NOTHING_TO_FIX, change_request: findings, change_request_is_free: round ? true : null })
    .commentOnPull([`### Changes requested by ${by} (round ${number}/${of})\n\n`, { fact: 'change_request' }], {
      saveIdAs: 'pending_fix_reviewer_comment_id',
    })
    .set({ approval: null })
    .goTo('fixing');
}

/** Whether findings or people's feedback are waiting for the developer. */
export function hasSomethingToFix({ state, inbox }: Issue): boolean {
  return inbox.unread.length > 0 || (state.change_request ?? state.pending_fix_at) !== undefined;
}
