import { untidy, verdictsOn } from '@org/delivery';
import { setting, type Issue } from '@org/registry';

export const BASE_SYNC = setting.choice(
  'BASE_SYNC',
  ['always', 'needed', 'off'],
  'always',
  'When pull requests are rebased: whenever the base moves, only on a conflict or when branch protection demands it, or never.',
);

/** Whether nothing is under way that a rebase would pull the ground from under. */
export async function isIdle(issue: Issue): Promise<boolean> {
  const { state, stage, git, resumed } = issue;
  if (state.candidate?.stage === stage.name || state.developer_report_owed || resumed?.park.freezesBase) return false;
  return !untidy(issue, await git.checkout());
}

/** Whether a head that merges cleanly is rebased all the same. A rebase would cancel a person's verdict. */
export function wantsCleanRebase(issue: Issue, head: string): boolean {
  const { pull } = issue;
  const isJudged = pull !== undefined && verdictsOn(pull, head).some((verdict) => verdict !== 'DISMISSED');
  const isDemanded = pull?.behind === true && pull.reportedHead === head;
  return isDemanded || (issue.setting(BASE_SYNC) === 'always' && !isJudged);
}
