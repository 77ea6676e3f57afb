import { currentReport, owesReport, standingApproval, subjectOf, untidy } from '@org/delivery';
import { defineStage, plan, wait } from '@org/registry';
import { approvalParks, carryOutApproval, verified } from './approval-steps.ts';
import { owesOnlyRefresh, refresh, refreshed } from './report-refresh.ts';
import { reviewCapParks, roundsExhausted } from './review-cap.ts';
import { review, reviewed, reviewParks } from './review.ts';
import { resumesDeveloper, revise, revised, revisionFacts } from './revision.ts';

export const validating = defineStage({
  name: 'validating',
  color: '8a2be2',
  description: 'A reviewer is judging the pull request',
  next: 'documenting',
  transitions: ['fixing'],
  traits: { delivering: true, needsPull: true, followsBase: true },
  state: revisionFacts,
  parks: {
    ...reviewParks,
    ...approvalParks,
    ...reviewCapParks,
    report_changed: {
      summary:
        "The developer's report on the pull request was edited or deleted, so there is nothing to review against.",
      remedy: 'Restore its text, or have a new one written.',
      endsOn: 'reply',
      replyTo: 'developer',
      heals: (issue) => currentReport(issue) !== 'changed',
    },
  },

  async decide(issue) {
    const { inbox, git } = issue;
    if (inbox.drift || resumesDeveloper(issue)) return revise(issue);
    if (await owesReport(issue)) return (await owesOnlyRefresh(issue)) ? refresh(issue) : revise(issue);
    if (currentReport(issue) === 'changed') return plan().park('report_changed');

    const subject = await subjectOf(issue);
    if (!subject) return wait('the branch is gone from the remote', 'soon');
    const approval = await standingApproval(issue);
    const unfinished = approval?.phase === 'handed' ? undefined : approval;
    const mess = untidy(issue, await git.checkout());
    if (mess) return plan().park(unfinished ? 'verify_dirty' : 'dirty_worktree', mess);

    if (unfinished) return carryOutApproval(issue, unfinished, subject);
    return roundsExhausted(issue) ?? review(issue, subject);
  },

  results: { reviewed, revised, refreshed },
  commandResults: { verified },
});
