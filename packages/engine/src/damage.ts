import { receiptMarker, sha256 } from '@org/prompts';
import type { ClaimedIssue, Damage } from './claimed-issue.ts';
import { findPost, post } from './journal/comment.ts';
import { mentionsOf } from './snapshot/snapshot.ts';

/** State that cannot be read is never overwritten, so this park is known by its notice alone. */
export async function announceDamage(claimed: ClaimedIssue, { id, problem, key = '' }: Damage): Promise<void> {
  const body = claimed.reading.comments.find((comment) => comment.id === id)?.body ?? '';
  const receipt = receiptMarker(`damaged-${sha256(body).slice(0, 16)}`);
  if (findPost(claimed, { on: 'issue', receipt })) return;

  const reason = /^(candidate|developer_report_)/.test(key) ? 'report_record_damaged' : 'state_damaged';
  const text =
    `:raising_hand: ${mentionsOf(claimed.repo)} This issue's [hidden state comment](#issuecomment-${id}) ` +
    `cannot be used: ${problem}. Nothing runs until it is repaired.\n\n` +
    `To go on, edit that comment; its edit history has the last good text.\n\n<sub>Parked as \`${reason}\`.</sub>`;
  await post(claimed, { on: 'issue', text, receipt });
  claimed.log.warn(`The state comment cannot be used: ${problem}.`);
  claimed.emit({ event: 'park_awaiting_human', reason });
}
