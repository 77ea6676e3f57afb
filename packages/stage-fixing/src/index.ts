import { acknowledgement, developerResult, NOTHING_TO_FIX, offer, owesReport, untidy } from '@org/delivery';
import { fixPrompt } from '@org/prompts';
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
  traits: { delivering: true, needsPull: true, takesFeedback: true, followsBase: true },
  ifUnreadable: 'stranded_unproved',
  parks: {
    stranded_unproved: {
      summary: 'The checkout cannot be compared with the pull request, so it may hold commits that were never pushed.',
      endsOn: ['reply', 'continue'],
      retries: Infinity,
    },
  },

  async decide(issue) {
    const { inbox, state, resumed } = issue;
    const earlier = inbox.all.filter((message) => isBookmarked(issue, message) && !inbox.unread.includes(message));
    const owed = await owesReport(issue);
    const underWay = state.change_request !== undefined || earlier.length > 0 || resumed?.park.replyTo === 'developer';
    const newest = inbox.unread.at(-1);
    if (!underWay && !newest && !inbox.edited) return handBack(issue);

    const quietAt = (newest?.at ?? 0) + issue.setting(DEBOUNCE) * 1000;
    if (!underWay && !endsABatch(issue, newest) && issue.now < quietAt)
      return wait('more feedback may follow', quietAt);

    return job.agent('fixed', {
      role: 'developer',
      prompt: fixPrompt(issue, state.change_request, earlier, !state.change_request && !owed),
      // After a failed run, the feedback goes to a session that has not failed.
      fresh: resumed?.by === 'continue' && resumed.park.replyTo === 'developer',
      ifCutOff: state.change_request === undefined ? undefined : 'agent_execution_failed',
      record: bookmarksOf([...earlier, ...inbox.unread]),
    });
  },

  results: { fixed },
});

/** With nothing to fix, a commit that was left behind goes out, and validating asks for its report. */
async function handBack(issue: Issue): Promise<Plan> {
  const back = plan().set(NOTHING_TO_FIX).advance();
  const checkout = await issue.git.checkout();
  if (!checkout.head || untidy(issue, checkout) || !(await issue.git.hasUnpublished())) return back;
  const landing = back.set({ developer_report_owed: true });
  return offer(issue, { head: checkout.head, requirements: issue.inbox.requirements, landing });
}

function fixed(issue: Issue, run: AgentRun): Promise<Plan> {
  const finished = plan().set(NOTHING_TO_FIX);
  // A reviewer's request spends a round and cannot be waved away. People's feedback starts the rounds afresh.
  if (issue.state.change_request !== undefined) {
    const rounds = issue.state.change_request_is_free ? { set: { review_round: 0 } } : { add: { review_round: 1 } };
    return developerResult(issue, run, { landing: () => finished.change(rounds).advance(), salvages: 'owing' });
  }
  return developerResult(issue, run, {
    landing: () => finished.set({ review_round: 0, approval: null }).advance(),
    // Work that has not passed its review has no place in in_review.
    acknowledged: (reason) => {
      const said = finished.commentOnPull(acknowledgement(reason));
      return issue.state.pending_fix_at ? said.goTo('in_review') : said.advance();
    },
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
