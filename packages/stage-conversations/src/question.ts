import { ending, lastWords, ownPull, short, untidy, whyNoAnswer } from '@org/delivery';
import { QUESTION_PROMPT, quote } from '@org/prompts';
import { defineStage, plan, timestamp, type Guard, type Park } from '@org/registry';
import { turn } from './checkout.ts';
import { conversationFacts, type ConversationFacts } from './facts.ts';

const GOES_ON: Park = { endsOn: 'reply', remedy: 'Close the issue if that is all.' };
const KEPT: Park = { endsOn: 'reply', remedy: 'Its worktree is kept for you to look at.' };

export const question = defineStage({
  name: 'question',
  label: 'question',
  color: 'd876e3',
  description: 'An agent answers from the code, and changes nothing',
  transitions: ['done', 'rejected'],
  traits: { converses: true },
  state: conversationFacts,
  parks: {
    question_answer: { ...GOES_ON, summary: 'Here is the answer.' },
    question_silent: { ...GOES_ON, summary: 'The agent ended without an answer.' },
    question_timeout: { ...KEPT, summary: 'The agent ran out of time.' },
    question_commits: {
      ...KEPT,
      summary: 'The agent made commits where it may only read, so its answer was not used.',
    },
    question_dirty: { ...KEPT, summary: 'The agent changed files where it may only read, so its answer was not used.' },
  },

  decide: (issue) => turn(issue, 'question', QUESTION_PROMPT),

  results: {
    replied(issue, run) {
      const { before, after } = run;
      const settled = plan().set<ConversationFacts>({ last_question_at: timestamp(issue.now) });
      const mess = untidy(issue, { ...after, dirty: after.dirty.filter((path) => !before.dirty.includes(path)) });
      if (run.outcome === 'timeout') return settled.park('question_timeout');
      if (after.head !== before.head)
        return settled.park('question_commits', `\`${issue.worktree}\` was on ${short(before.head ?? '')}.`);
      if (mess) return settled.park('question_dirty', mess);

      const tidied = settled.effect({ kind: 'discard_branch' });
      return run.outcome === 'answered'
        ? tidied.park('question_answer', quote(run.message))
        : tidied.park('question_silent', whyNoAnswer(run));
    },
  },
});

export const questionClosed: Guard = {
  name: 'question_closed',
  priority: 0,
  appliesTo: 'converses',
  overrides: true,

  decide(issue) {
    if (issue.stage.name !== question.name || issue.open) return undefined;
    // Work that was asked about and then given up is not done, and its relatives must not take it for done.
    if (issue.state.pr_number ?? issue.state.parent_number) return ending(issue, ownPull(issue));
    return lastWords(issue, 'question_closed_at').effect({ kind: 'discard_branch' }).goTo('done');
  },
};
