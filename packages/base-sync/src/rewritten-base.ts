import { short, untidy, withoutCandidate } from '@org/delivery';
import { plan, type Guard, type Issue } from '@org/registry';
import { rebasedLocally } from './before-pull.ts';

/** Stops a branch from bringing back commits that somebody has removed from the base. */
export const rewrittenBase: Guard = {
  name: 'rewritten_base',
  priority: 25,
  appliesTo: 'delivering',
  parks: {
    base_rewritten: {
      summary: "The base branch was rewritten, and this issue's branch still has commits that were taken out of it.",
      remedy: 'Rebase the branch without them, unless they are meant to come back.',
      endsOn: 'continue',
      freezesBase: true,
      heals: async (issue) => (await removedCommit(issue)) === undefined,
    },
  },

  async decide(issue) {
    const { git, state, resumed, worktree } = issue;
    const removed = await removedCommit(issue);
    if (!removed) return undefined;
    if (resumed?.park.reason === 'base_rewritten') return plan().change({ unset: ['built_on_sha', 'resuming'] });
    const newest = `The newest of them is ${short(removed)}.`;
    const [{ base, head: pushed }, checkout] = await Promise.all([git.remote(), git.checkout()]);
    if (pushed) return plan().park('base_rewritten', newest);

    if (checkout.head === removed && !untidy(issue, checkout)) return rebasedLocally(removed, base, base);
    // The remedy replaces the very commit that is waiting to be pushed.
    const letGo = state.candidate ? withoutCandidate(state.candidate) : plan();
    const remedy = `Nothing is pushed yet, so run \`git rebase --onto ${base} ${removed}\` in \`${worktree}\`.`;
    return letGo.park('base_rewritten', `${newest} ${remedy}`);
  },
};

async function removedCommit({ state, git }: Issue): Promise<string | undefined> {
  const { built_on_sha: builtOn } = state;
  if (!builtOn) return undefined;
  const { base, head: pushed } = await git.remote();
  if (base === builtOn || !(await git.history.resolve(builtOn))) return undefined;
  if (await git.history.contains(base, builtOn)) return undefined;
  const head = pushed ?? (await git.checkout()).head;
  return head && (await git.history.contains(head, builtOn)) ? builtOn : undefined;
}
