import { announce } from './announce.ts';
import type { ClaimedIssue, Damage } from './claimed-issue.ts';

/** State that cannot be read is never overwritten. */
export function announceDamage(claimed: ClaimedIssue, { id, problem, key = '' }: Damage): Promise<void> {
  const body = claimed.reading.comments.find((comment) => comment.id === id)?.body ?? '';
  const reason = /^(candidate|developer_report_)/.test(key) ? 'report_record_damaged' : 'state_damaged';
  return announce(claimed, reason, body, {
    what: `This issue's [hidden state comment](#issuecomment-${id}) cannot be used: ${problem}. Nothing runs until it is repaired.`,
    remedy: 'edit that comment; its edit history has the last good text',
  });
}
