import type { Park } from '@org/registry';

const FOR_THE_DEVELOPER = { endsOn: 'reply', replyTo: 'developer' } as const;

/** Words go to the developer, and `continue` repeats the step that stopped. */
export const RETRYABLE = { endsOn: ['reply', 'continue'], replyTo: 'developer' } as const;

/** How any stage that runs the developer or publishes a commit can stop. */
export const deliveryParks: Readonly<Record<string, Park>> = {
  agent_question: { ...FOR_THE_DEVELOPER, summary: 'The developer has a question.' },
  agent_timeout: { ...RETRYABLE, summary: 'The developer ran out of time.', freezesBase: true },
  agent_silent: { ...RETRYABLE, summary: "The developer's run ended without an answer." },
  agent_execution_failed: { ...RETRYABLE, summary: "The developer's run was cut off before it had finished." },
  dirty_worktree: {
    ...FOR_THE_DEVELOPER,
    summary: 'The checkout has changes that are not committed, so nothing was pushed.',
  },
  report_undeliverable: { ...FOR_THE_DEVELOPER, summary: 'The work cannot be published without a usable report.' },
  push_failed: { ...RETRYABLE, summary: 'The remote refused the push.', retries: 8 },
  diverged_branch: {
    ...FOR_THE_DEVELOPER,
    summary: 'The branch on GitHub and our checkout each have commits that the other lacks, so nothing was pushed.',
    remedy: 'Say whether ours should be rebased onto it or dropped.',
  },
};
