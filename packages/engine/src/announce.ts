import { paragraphs, receiptMarker, sha256 } from '@org/prompts';
import type { ClaimedIssue } from './claimed-issue.ts';
import { findPost, post } from './journal/comment.ts';
import { mentionsOf } from './snapshot/snapshot.ts';

/** For a park that may not touch the state, and so is known by its notice alone. It is posted once for each `cause`. */
export async function announce(
  claimed: ClaimedIssue,
  reason: string,
  cause: string,
  { what, remedy }: { readonly what: string; readonly remedy: string },
): Promise<void> {
  const kind = reason.endsWith('_damaged') ? 'damaged' : 'stranded';
  const receipt = receiptMarker(`${kind}-${sha256(cause).slice(0, 16)}`);
  if (findPost(claimed, { on: 'issue', receipt })) return;

  const call = `:raising_hand: ${mentionsOf(claimed.repo)} ${what}`;
  const text = paragraphs(call, `To go on, ${remedy}.`, `<sub>Parked as \`${reason}\`.</sub>`);
  await post(claimed, { on: 'issue', text, receipt });
  claimed.log.warn(what);
  claimed.emit({ event: 'park_awaiting_human', reason });
}
