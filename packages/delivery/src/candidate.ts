import { plan, type Issue, type Plan, type PullRequest } from '@org/registry';
import type { Candidate } from './facts.ts';
import { deliverReport, type PendingReport } from './report.ts';

interface Terms {
  readonly keepsApproval?: boolean;
  /** The park to take if the remote refuses the push, in place of `push_failed`. */
  readonly ifRefused?: string;
  /** What is due once the commit is on the pull request. */
  readonly landing: Plan;
}

export interface Offer extends Terms {
  /** The commit that the checkout is on. */
  readonly head: string;
  /** A rewrite of `head`, to be pushed in its place. */
  readonly rewrite?: string;
  /** A remote head that the work is a rebase of. */
  readonly replaces?: string;
  /** The requirements that the work was done for. */
  readonly requirements: string;
  readonly report?: PendingReport;
  readonly opens?: Candidate['opens'];
}

/** Saves the checkout's commit as the candidate. The engine checks it, pushes it and then carries out its landing. */
export async function offer(issue: Issue, offered: Offer): Promise<Plan> {
  const { head, rewrite = head, replaces, requirements, report, opens } = offered;
  const remote = (await issue.git.remote()).head;
  const hasWork = await issue.git.hasUnpublished();
  if (hasWork && remote && remote !== replaces && !(await mayReplace(issue, remote, head))) return diverged(issue);
  const lease = hasWork || !remote ? remote : head;
  return propose(issue, { sha: rewrite, from: head, lease, requirements, report, opens, has_work: hasWork }, offered)
    .set(report ? { developer_report_revision: report.revision } : {})
    .ifNoRoom('report_undeliverable');
}

/** The same for our own rewrite of the pull request's `head`, such as a squash or a rebase. */
export async function offerRewrite(issue: Issue, offered: Terms & { head: string; rewrite: string }): Promise<Plan> {
  const { head: from } = await issue.git.checkout();
  return propose(
    issue,
    { sha: offered.rewrite, from, lease: offered.head, requirements: issue.inbox.requirements },
    offered,
  );
}

function propose({ stage, host }: Issue, commit: Omit<Candidate, 'stage' | 'host' | 'landing'>, terms: Terms): Plan {
  const { keepsApproval, ifRefused, landing: due } = terms;
  return plan().set({
    candidate: {
      ...commit,
      stage: stage.name,
      host,
      keeps_approval: keepsApproval,
      if_refused: ifRefused,
      landing: due.steps,
    },
  });
}

export function diverged({ worktree }: Issue, before: Plan = plan()): Plan {
  return before.park('diverged_branch', `Ours are in \`${worktree}\`.`);
}

/** A push may neither drop a commit that somebody else added, nor bring back one that they removed. */
async function mayReplace({ git, state }: Issue, remote: string, head: string): Promise<boolean> {
  const { history } = git;
  const builtOn = (await history.resolve(git.builtOn() ?? remote)) ?? remote;
  if (remote === builtOn && remote === state.implementing_published_sha) {
    // Our own last push is ours to replace, as when an agent has amended it. Somebody's commit under it is not.
    const theirs = state.others_head_sha && (await history.resolve(state.others_head_sha));
    return !theirs || !(await history.contains(remote, theirs)) || history.contains(head, theirs);
  }
  if (remote === builtOn) return history.contains(head, remote);
  const revivesRemoved = (await history.contains(head, builtOn)) && !(await history.contains(remote, builtOn));
  return !revivesRemoved && history.contains(head, remote);
}

/** Everything that follows the candidate's push. */
export function landing(issue: Issue, candidate: Candidate, pull: PullRequest): Plan {
  const { approval } = issue.state;
  const covered = candidate.keeps_approval && approval?.heads.includes(candidate.lease ?? '');
  return plan()
    .followedBy(candidate.landing)
    .followedBy(deliverReport(issue, candidate, pull).steps)
    .change({ unset: ['candidate'], set: { implementing_published_pr: pull.number } })
    .set(
      covered && approval
        ? { approval: { ...approval, heads: [...approval.heads, candidate.sha], phase: 'handed' } }
        : {},
    );
}

/** Lets the candidate go. Its commits stay in the checkout, and a report that went with it is owed again. */
export function withoutCandidate({ report }: Candidate): Plan {
  return plan()
    .change({ unset: ['candidate'] })
    .set(report ? { developer_report_owed: true } : {});
}
