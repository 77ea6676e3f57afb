import { developerResult, NOTHING_TO_FIX, owesReport } from '@org/delivery';
import { cut, fixPrompt, quote } from '@org/prompts';
import { definePlugin, defineStage, job, plan, setting, wait } from '@org/registry';
import type { AgentRun, Issue, Message, Patch, Plan, Surface } from '@org/registry';

const DEBOUNCE = setting.seconds(
  'IN_REVIEW_DEBOUNCE_SECONDS',
  60,
  "Seconds of quiet before people's comments are acted on. A submitted review does not wait.",
);

const BOOKMARKS = {
  issue: 'pending_fix_issue_ids',
  pull: 'pending_fix_issue_ids',
  inline: 'pending_fix_review_ids',
  review: 'pending_fix_review_summary_ids',
} as const satisfies Record<Surface, keyof Patch>;

const fixing = defineStage({
  name: 'fixing',
  color: 'fef2c0',
  description: 'The developer is dealing with requested changes',
  next: 'validating',
  transitions: ['in_review'],
  traits: { delivering: true, needsPull: true, takesFeedback: true },

  async decide(issue) {
    const { inbox, state, resumed } = issue;
    const earlier = inbox.all.filter((message) => isBookmarked(issue, message) && !inbox.unread.includes(message));
    const owed = await owesReport(issue);
    const underWay = state.change_request !== undefined || earlier.length > 0 || resumed !== undefined || owed;
    const newest = inbox.unread.at(-1);
    if (!underWay && !newest && !inbox.edited) return plan().set(NOTHING_TO_FIX).advance();

    const quietAt = (newest?.at ?? 0) + issue.setting(DEBOUNCE) * 1000;
    if (!underWay && !endsABatch(issue, newest) && issue.now < quietAt)
      return wait('more feedback may follow', quietAt);

    return job.agent('fixed', {
      role: 'developer',
      prompt: fixPrompt(issue, state.change_request, earlier, !state.change_request && !owed),
      // After a failed run, the feedback goes to a session that has not failed.
      fresh: resumed?.by === 'continue',
      record: bookmarksOf([...earlier, ...inbox.unread]),
    });
  },

  results: { fixed },
});

function fixed(issue: Issue, run: AgentRun): Promise<Plan> {
  const finished = plan().set(NOTHING_TO_FIX);
  // A reviewer's request spends a round and cannot be waved away. People's feedback starts the rounds afresh.
  if (issue.state.change_request !== undefined) {
    return developerResult(issue, run, { landing: () => finished.change({ add: { review_round: 1 } }).advance() });
  }
  return developerResult(issue, run, {
    landing: () => finished.set({ review_round: 0, approval: null }).advance(),
    acknowledged: (reason) =>
      finished.commentOnPull(`The developer sees nothing to change:\n\n${quote(cut(reason, 2000))}`).goTo('in_review'),
  });
}

function isBookmarked({ state }: Issue, { surface, id }: Message): boolean {
  return state[BOOKMARKS[surface]]?.includes(id) ?? false;
}

function bookmarksOf(messages: readonly Message[]): Patch {
  const idsUnder = (key: keyof Patch): number[] =>
    messages.filter(({ surface }) => BOOKMARKS[surface] === key).map(({ id }) => id);
  return Object.fromEntries(messages.map(({ surface }) => [BOOKMARKS[surface], idsUnder(BOOKMARKS[surface])]));
}

/** Submitting a review says "that is all". A lone inline comment makes a review too, but one with no verdict or text. */
function endsABatch({ pull }: Issue, newest: Message | undefined): boolean {
  const review = pull?.reviews.findLast(({ state, body }) => state !== 'COMMENTED' || body.trim() !== '');
  return (review?.submittedAt ?? 0) >= (newest?.at ?? 0);
}

export default definePlugin({ name: 'fixing', stages: [fixing], settings: [DEBOUNCE] });
