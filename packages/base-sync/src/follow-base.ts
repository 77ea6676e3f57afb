import { afterRebase, hasSomethingToFix, offerRewrite, short } from '@org/delivery';
import { codeBlock, paragraphs, pathList } from '@org/prompts';
import { plan, type Guard, type Issue, type Plan } from '@org/registry';
import { BASE_SYNC, isIdle, wantsCleanRebase } from './policy.ts';

const RETRY = { endsOn: ['reply', 'continue'] } as const;

const parks = {
  auto_base_rebase_failed: { ...RETRY, summary: 'Git cannot rebase this pull request. The branch is as it was.' },
  auto_base_rebase_push_failed: {
    ...RETRY,
    summary: 'The remote refused the rebased commits. The branch is as it was.',
  },
  auto_base_rebase_unrecorded_debt: {
    ...RETRY,
    summary: 'The state has no room to record a rebase, so none was pushed.',
  },
};

/** Rebases an open pull request whose base has moved, or hands a real conflict to the developer. */
export const followBase: Guard = {
  name: 'base_sync',
  priority: 30,
  appliesTo: 'followsBase',
  transitions: ['validating', 'resolving_conflict'],
  parks,

  async decide(issue) {
    const { git, resumed, inbox, stage } = issue;
    const isOurs = resumed !== undefined && resumed.park.reason in parks;
    // A reply to one of these parks says "try again", and is no feedback on the work.
    if (isOurs && resumed.by === 'reply') return plan().change(inbox.markAnswered);
    // An answer to a stage comes first. So does feedback, which is rebased for on its way through fixing.
    const hasFixing = stage.traits.takesFeedback && hasSomethingToFix(issue);
    if ((resumed && !isOurs) || (hasFixing && stage.traits.needsApproval) || issue.setting(BASE_SYNC) === 'off')
      return undefined;

    const { base, head } = await git.remote();
    if (!head || (await git.history.contains(head, base))) return undefined;
    if (!wantsCleanRebase(issue, head) && (await git.history.mergesCleanly(head, base))) return undefined;
    if (!(await isIdle(issue)) || (await git.hasUnpublished())) return undefined;

    const rebase = await git.history.rebased(head, base);
    switch (rebase.kind) {
      case 'failed':
        return plan()
          .park('auto_base_rebase_failed', codeBlock(rebase.cause))
          .followedBy(attempt(issue, 'failed', head));
      case 'conflicts':
        return hasFixing ? undefined : handOver(issue, head, rebase.paths);
      case 'clean':
        // If the base has the whole change already, there is nothing to put on top of it.
        return rebase.sha === base
          ? undefined
          : push(issue, head, rebase.sha, hasFixing ? plan() : plan().goTo('validating'));
    }
  },
};

function attempt({ pull }: Issue, result: string, sha: string): Plan['steps'] {
  return plan().emit('merge_attempt', { method: 'base_rebase', result, pr_number: pull?.number, sha }).steps;
}

function handOver(issue: Issue, head: string, paths: readonly string[]): Plan {
  const { repo, pull } = issue;
  return plan()
    .about(head)
    .commentOnPull(
      paragraphs(
        `:twisted_rightwards_arrows: This conflicts with \`${repo.baseBranch}\`, so the developer is on it:`,
        pathList(paths),
      ),
    )
    .followedBy(attempt(issue, 'conflict', head))
    .emit('conflict_round', { action: 'entered', pr_number: pull?.number, sha: head })
    .goTo('resolving_conflict');
}

async function push(issue: Issue, head: string, rewrite: string, onward: Plan): Promise<Plan> {
  const landing = onward
    .commentOnPull(
      `:arrow_heading_up: Rebased onto \`${issue.repo.baseBranch}\` as ${short(rewrite)}, which gets a new report and a new review.`,
    )
    .set(afterRebase(issue, head, rewrite))
    .followedBy(attempt(issue, 'success', rewrite))
    .emit('base_rebased', { method: 'auto_clean_rebase', pr_number: issue.pull?.number, sha: rewrite });
  const offered = await offerRewrite(issue, { head, rewrite, landing, ifRefused: 'auto_base_rebase_push_failed' });
  return offered.ifNoRoom('auto_base_rebase_unrecorded_debt');
}
