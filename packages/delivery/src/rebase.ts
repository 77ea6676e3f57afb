import type { Issue, Patch } from '@org/registry';

/** What is due when our own rebase has landed: the rounds start afresh, and the new head needs a report. */
export function afterRebase({ pull, branch, state }: Issue, previous: string, rewritten: string): Patch {
  const first = state.developer_report_rewrite_debt?.previous_head ?? previous;
  const debt = { pr: pull?.number ?? 0, branch, previous_head: first, rewritten_head: rewritten };
  return { review_round: 0, approval: null, approved_elsewhere: null, developer_report_rewrite_debt: debt };
}

/** Whether the pull request stands on a rebase of ours that no report is about. Somebody else's push owes none. */
export async function owesRebaseReport({ state, git }: Issue): Promise<boolean> {
  const debt = state.developer_report_rewrite_debt;
  return debt !== undefined && debt.rewritten_head === (await git.remote()).head;
}
