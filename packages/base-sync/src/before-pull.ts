import { plan, type Guard, type Plan } from '@org/registry';
import { BASE_SYNC, isIdle } from './policy.ts';

/** Rebases commits that have never left this host. A conflict waits until there is a pull request to resolve it on. */
export const beforePull: Guard = {
  name: 'base_sync_before_pull',
  priority: 31,
  appliesTo: 'delivering',

  async decide(issue) {
    const { git, pull, resumed } = issue;
    if (pull || issue.setting(BASE_SYNC) !== 'always' || resumed?.by === 'retry') return undefined;
    const [{ base, head: pushed }, { head }] = await Promise.all([git.remote(), git.checkout()]);
    if (pushed || !head || !(await git.hasUnpublished()) || (await git.history.contains(head, base))) return undefined;
    const rebase = (await isIdle(issue)) ? await git.history.rebased(head, base) : undefined;
    return rebase?.kind === 'clean' ? rebasedLocally(head, rebase.sha, base) : undefined;
  },
};

export function rebasedLocally(from: string, to: string, base: string): Plan {
  return plan().effect({ kind: 'move_checkout', from, to }).set({ built_on_sha: base });
}
