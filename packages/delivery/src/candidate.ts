import { plan, type Issue, type Plan, type PullRequest } from '@org/registry';
import type { Candidate } from './facts.ts';
import { deliverReport, type PendingReport } from './report.ts';

export interface Offer {
  /** The commit that the checkout is on. */
  readonly head: string;
  /** A rewrite of `head` with the same tree, to be pushed in its place. */
  readonly rewrite?: string;
  /** The requirements that the work was done for. */
  readonly requirements: string;
  readonly report?: PendingReport;
  readonly keepsApproval?: boolean;
  /** The park to take if the remote refuses the push, in place of `push_failed`. */
  readonly ifRefused?: string;
  /** What is due once the commit is on the pull request. */
  readonly landing: Plan;
}

/** Saves a commit as the candidate. The engine checks it, pushes it and then carries out its landing. */
export async function offer(issue: Issue, { head, rewrite = head, report, ...terms }: Offer): Promise<Plan> {
  const { git, state } = issue;
  const remote = (await git.remote()).head;
  const isNew = await git.hasUnpublished();
  // A push may replace our own last push, which an agent may have amended, but nothing that somebody else added.
  const safe = !remote || remote === state.implementing_published_sha || (await git.history.contains(head, remote));
  if (isNew && !safe) return plan().park('diverged_branch', `Ours are in \`${issue.worktree}\`.`);

  const candidate: Candidate = {
    sha: rewrite,
    from: head,
    lease: isNew || !remote ? remote : head,
    stage: issue.stage.name,
    host: issue.host,
    requirements: terms.requirements,
    report,
    keeps_approval: terms.keepsApproval,
    if_refused: terms.ifRefused,
    landing: terms.landing.steps,
  };
  return plan()
    .set({ candidate, ...(report && { developer_report_revision: report.revision }) })
    .ifNoRoom('report_undeliverable');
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
