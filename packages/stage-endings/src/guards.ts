import { usageReceipt } from '@org/delivery';
import { plan, timestamp, type Guard, type Issue, type Plan, type PullRequest } from '@org/registry';

export const endings: Guard = {
  name: 'endings',
  priority: 0,
  appliesTo: 'delivering',
  overrides: true,
  transitions: ['done', 'rejected'],

  decide(issue) {
    const pull = ownPull(issue);
    if (issue.open && (pull?.open ?? true)) return undefined;
    const merged = pull?.merged ?? false;
    const receipt = usageReceipt(issue.state);
    const ending = (receipt ? plan().comment(receipt) : plan())
      .change({
        set: { [merged ? 'merged_at' : 'closed_without_merge_at']: timestamp(issue.now) },
        unset: ['candidate'],
      })
      .goTo(merged ? 'done' : 'rejected');
    // An issue closed with its pull request still open, or with none, keeps its branch and its worktree.
    return pull && !pull.open ? tidyUp(issue, pull, ending) : ending;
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

function ownPull({ pull, branch }: Issue): PullRequest | undefined {
  return pull?.branch === branch && !pull.fromFork ? pull : undefined;
}

function isRetargeted({ pull, repo }: Issue): boolean {
  return pull !== undefined && pull.base !== repo.baseBranch;
}

function tidyUp({ state }: Issue, { number, merged, reportedHead }: PullRequest, ending: Plan): Plan {
  const fields = { pr_number: number, sha: reportedHead, review_round: state.review_round ?? 0 };
  return ending
    .effect({ kind: 'close', reason: merged ? 'completed' : 'not_planned' })
    .effect({ kind: 'discard_branch' })
    .emit(merged ? 'pr_merged' : 'pr_closed_without_merge', merged ? { ...fields, merge_method: 'external' } : fields);
}
