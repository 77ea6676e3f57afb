import { ending, ownPull } from '@org/delivery';
import { plan, type Guard, type Issue } from '@org/registry';

export const endings: Guard = {
  name: 'endings',
  priority: 0,
  appliesTo: 'delivering',
  overrides: true,
  transitions: ['done', 'rejected'],

  decide(issue) {
    const pull = ownPull(issue);
    return issue.open && (pull?.open ?? true) ? undefined : ending(issue, pull);
  },
};

export const pullRequired: Guard = {
  name: 'pull_required',
  priority: 10,
  appliesTo: 'delivering',
  parks: {
    missing_pr_number: {
      summary: 'This stage needs a pull request, and the issue has none.',
      remedy: 'Label the issue `workflow:implementing` to have one opened.',
      endsOn: [],
    },
    pull_request_mismatch: {
      summary: "The pull request on record does not come from this issue's branch.",
      remedy: 'Correct or remove `pr_number` in the hidden state comment.',
      endsOn: [],
      heals: (issue) => issue.pull === ownPull(issue),
    },
    pull_request_retargeted: {
      summary: 'The pull request targets another branch than the one that work here is built on and reviewed against.',
      remedy: 'Change its base back, or finish it by hand.',
      endsOn: [],
      heals: (issue) => !isRetargeted(issue),
    },
  },

  decide(issue) {
    if (issue.pull !== ownPull(issue)) return plan().park('pull_request_mismatch');
    if (isRetargeted(issue)) return plan().park('pull_request_retargeted');
    return issue.stage.traits.needsPull && !issue.pull ? plan().park('missing_pr_number') : undefined;
  },
};

function isRetargeted({ pull, repo }: Issue): boolean {
  return pull !== undefined && pull.base !== repo.baseBranch;
}
