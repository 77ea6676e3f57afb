import { ending, isPlanOnly, NOTHING_DELIVERED, ownPull, untidy, whyNoAnswer } from '@org/delivery';
import { discussionPrompt, quote } from '@org/prompts';
import { defineStage, plan, timestamp, wait, type Guard, type Park } from '@org/registry';
import { looseFiles, strayCommits, turn } from './checkout.ts';
import { conversationFacts, type ConversationFacts } from './facts.ts';
import { offerPlan, planPath } from './plan-file.ts';

/** A reply that comes before the repair stays unread, and starts the next round after it. */
const NEEDS_REPAIR: Park = {
  endsOn: 'reply',
  remedy: 'Put the checkout back first.',
  byItself: 'A reply that is waiting is used once that is done.',
  heals: async (issue) => issue.inbox.unread.length > 0 && !(await looseFiles(issue)) && !(await strayCommits(issue)),
};

export const discussion = defineStage({
  name: 'discussion',
  label: 'discussion',
  color: '0ea5e9',
  description: 'An agent talks a design through, and then writes its plan',
  transitions: ['done', 'rejected'],
  traits: { converses: true },
  state: conversationFacts,
  ifUnreadable: 'discussion_unreadable_worktree',
  parks: {
    discussion_response: { summary: 'It is your turn. Answer by number.', endsOn: 'reply' },
    discussion_silent: { summary: 'The agent ended the round without a word.', endsOn: 'reply' },
    discussion_timeout: { summary: 'The agent ran out of time.', endsOn: 'reply' },
    discussion_push_failed: { summary: 'The plan could not be pushed.', endsOn: ['reply', 'continue'], retries: 8 },
    discussion_unreadable_worktree: {
      summary: "Git keeps failing in this issue's checkout.",
      endsOn: ['reply', 'continue'],
      retries: Infinity,
    },
    discussion_dirty: { ...NEEDS_REPAIR, summary: 'The agent left changes in the checkout.' },
    discussion_stranded: { ...NEEDS_REPAIR, summary: 'The checkout has changes from before this round.' },
    discussion_commits: { ...NEEDS_REPAIR, summary: 'The checkout has commits that are no accepted plan.' },
    discussion_plan_invalid: { ...NEEDS_REPAIR, summary: 'The agent committed something other than just the plan.' },
    discussion_plan_unattributed: { ...NEEDS_REPAIR, summary: 'The run that wrote the plan named no session.' },
    discussion_plan_published: {
      summary: 'The plan is ready to read.',
      remedy:
        'Merge its pull request to keep it, close that to drop it, or label this issue `workflow:implementing` to have it built.',
      endsOn: [],
    },
  },

  async decide(issue) {
    const { pull, state } = issue;
    // A pull request that ended before the discussion is not to be reused for its plan.
    if (pull && !pull.open)
      return plan().change(NOTHING_DELIVERED).set({ branch: issue.branch }).effect({ kind: 'discard_branch' });
    if (pull && state.discussion_plan_path && isPlanOnly(issue))
      return plan().park('discussion_plan_published', `It is #${pull.number}.`);
    const loose = await looseFiles(issue);
    if (loose) return plan().park('discussion_stranded', loose);
    const stray = await strayCommits(issue);
    if (stray) return plan().park('discussion_commits', stray);
    return turn(issue, 'discussion', discussionPrompt(planPath(issue)));
  },

  results: {
    async replied(issue, run) {
      const settled = plan().set<ConversationFacts>({ last_discussion_at: timestamp(issue.now) });
      if (run.after.head !== run.before.head) return (await offerPlan(issue, run)).followedBy(settled.steps);
      if (run.outcome === 'timeout') return settled.park('discussion_timeout');
      const mess = untidy(issue, run.after);
      if (mess) return settled.park('discussion_dirty', mess);
      return run.outcome === 'answered'
        ? settled.park('discussion_response', quote(run.message))
        : settled.park('discussion_silent', whyNoAnswer(run));
    },
  },
});

/** What people make of the plan's pull request ends the issue. */
export const discussionEnded: Guard = {
  name: 'discussion_ended',
  priority: 0,
  appliesTo: 'converses',
  overrides: true,

  decide(issue) {
    if (issue.stage.name !== discussion.name) return undefined;
    const pull = ownPull(issue);
    const isPlan = isPlanOnly(issue);
    const isReopened = (issue.state.merged_at ?? issue.state.closed_without_merge_at) !== undefined;
    if (issue.open) return isPlan && pull?.open === false && !isReopened ? ending(issue, pull) : undefined;
    return isPlan && pull?.open ? wait(`the plan, #${pull.number}, is still open`) : ending(issue, pull);
  },
};
