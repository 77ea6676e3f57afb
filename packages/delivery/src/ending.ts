import { plan, timestamp, type Issue, type Plan, type PullRequest } from '@org/registry';
import { usageReceipt } from './receipt.ts';

/** The pull request on record, if it comes from the issue's own branch. */
export function ownPull({ pull, branch }: Issue): PullRequest | undefined {
  return pull?.branch === branch && !pull.fromFork ? pull : undefined;
}

/** Posts what the issue used, and stamps the time. */
export function lastWords({ state, now }: Issue, stamp: string): Plan {
  const receipt = usageReceipt(state);
  return (receipt ? plan().comment(receipt) : plan()).change({
    set: { [stamp]: timestamp(now) },
    unset: ['candidate'],
  });
}

/** Ends an issue as its pull request ended. One that is closed with that still open, or with none, keeps its branch. */
export function ending(issue: Issue, pull: PullRequest | undefined): Plan {
  const merged = pull?.merged ?? false;
  const ended = lastWords(issue, merged ? 'merged_at' : 'closed_without_merge_at').goTo(merged ? 'done' : 'rejected');
  if (!pull || pull.open) return ended;

  const fields = { pr_number: pull.number, sha: pull.reportedHead };
  return ended
    .effect({ kind: 'close', reason: merged ? 'completed' : 'not_planned' })
    .effect({ kind: 'discard_branch' })
    .emit(merged ? 'pr_merged' : 'pr_closed_without_merge', merged ? { ...fields, merge_method: 'external' } : fields);
}
