import { owesRebaseReport, standingApproval, VERIFY_COMMANDS } from '@org/delivery';
import { plan, type Guard, type Issue } from '@org/registry';
import type { RevisionFacts } from './revision.ts';

/** Sends an issue back to review when what was approved is no longer what is there. */
export const staleApproval: Guard = {
  name: 'stale_approval',
  priority: 50,
  appliesTo: 'needsApproval',
  transitions: ['validating'],

  async decide(issue) {
    const { state, inbox } = issue;
    // A person who moves an issue past the verify gate has their way, but the approval does not come along.
    if (state.approval?.phase === 'given' && issue.setting(VERIFY_COMMANDS).length > 0)
      return plan().set({ approval: null });
    // An issue that a person moved here by hand has no approval to go stale.
    const stale = state.approval
      ? !(await standingApproval(issue))
      : inbox.drift ||
        state.developer_report_owed ||
        (await owesRebaseReport(issue)) ||
        (await hasLeftOldApproval(issue));
    if (!stale) return undefined;
    const why = inbox.drift ? 'The requirements have changed' : 'What was approved has changed';
    return plan()
      .commentOnPull(`:leftwards_arrow_with_hook: ${why}, so this goes back to review.`)
      .set<RevisionFacts>({ approval: null, review_round: 0, developer_report_owed_round_reset: inbox.drift || null })
      .set(inbox.drift ? { drift_announced: inbox.requirements } : {})
      .goTo('validating');
  },
};

async function hasLeftOldApproval({ state, git }: Issue): Promise<boolean> {
  if (!state.approved_elsewhere) return false;
  const { head } = await git.remote();
  return head !== state.approved_elsewhere && head !== state.docs_checked_sha;
}
