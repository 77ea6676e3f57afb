import { MAX_REVIEW_ROUNDS } from '@org/delivery';
import { plan, type Command, type Issue, type Park, type Plan } from '@org/registry';

export const reviewCapParks: Readonly<Record<string, Park>> = {
  review_cap: {
    summary: 'The review has used all its rounds without an approval.',
    remedy: 'The pull request is yours to finish, merge or close.',
    endsOn: [],
  },
};

export function roundsExhausted(issue: Issue): Plan | undefined {
  return (issue.state.review_round ?? 0) >= issue.setting(MAX_REVIEW_ROUNDS) ? plan().park('review_cap') : undefined;
}

export const addReviewRounds: Command = {
  word: 'add-review-rounds',
  example: '1',
  park: 'review_cap',
  run(issue, argument) {
    if (!/^\d+$/.test(argument) || Number(argument) === 0) return 'it takes a number, 1 or more.';
    const max = issue.setting(MAX_REVIEW_ROUNDS);
    const rounds = Math.min(Number(argument), max);
    return plan()
      .comment(`:heavy_plus_sign: The review gets ${rounds} more ${rounds === 1 ? 'round' : 'rounds'}.`)
      .set({ review_round: max - rounds });
  },
};
