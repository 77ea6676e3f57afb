import { receiptMarker } from '@org/prompts';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { findPost, post } from '../journal/comment.ts';
import { markingsOf } from './listed.ts';

/** A pull request has no state to journal in. The comment's receipt and the label, which comes last, stand in for it. */
export async function markPull(claimed: ClaimedIssue): Promise<void> {
  const { repo, number, writes } = claimed;
  for (const { rule, comment, label } of markingsOf(repo, claimed.reading.record)) {
    const receipt = receiptMarker(rule);
    if (!findPost(claimed, { on: 'issue', receipt })) await post(claimed, { on: 'issue', text: comment, receipt });
    await writes.send(() => repo.github.addLabel(number, label));
  }
}
