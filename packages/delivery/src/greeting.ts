import { receiptMarker } from '@org/prompts';
import { plan, timestamp, type Issue, type Plan } from '@org/registry';

/** Says hello, once per issue, and takes the thread as it stands for the requirements. The first agent run reads it. */
export function greet({ state, inbox, now }: Issue): Plan {
  const read = plan().change(inbox.baseline);
  if (state.pickup_comment_id) return read;
  return read
    .comment(
      ':wave: orchestrator is picking this up. Comment here to steer it, or add the `paused` label to hold it.',
      {
        // Not the plan's own receipt, since a plan that is dropped after the greeting is made again.
        receipt: receiptMarker('greeting'),
        saveIdAs: 'pickup_comment_id',
      },
    )
    .set({ created_at: timestamp(now) });
}
