import { short } from '@org/delivery';
import { plan, type Guard, type Issue } from '@org/registry';

/** Stops a pull request from bringing back commits that somebody has removed from the base. */
export const rewrittenBase: Guard = {
  name: 'rewritten_base',
  priority: 25,
  appliesTo: 'followsBase',
  parks: {
    base_rewritten: {
      summary: 'The base branch was rewritten, and this pull request still has commits that were taken out of it.',
      remedy: 'Rebase the branch without them, unless they are meant to come back.',
      endsOn: 'continue',
      freezesBase: true,
      heals: async (issue) => (await removedCommit(issue)) === undefined,
    },
  },

  async decide(issue) {
    const removed = await removedCommit(issue);
    if (!removed) return undefined;
    return issue.resumed?.park.reason === 'base_rewritten'
      ? plan().change({ unset: ['built_on_sha', 'resuming'] })
      : plan().park('base_rewritten', `The newest of them is ${short(removed)}.`);
  },
};

async function removedCommit({ state, git }: Issue): Promise<string | undefined> {
  const { built_on_sha: builtOn } = state;
  if (!builtOn) return undefined;
  const { base, head } = await git.remote();
  if (!head || base === builtOn || !(await git.history.resolve(builtOn))) return undefined;
  const isKept = await git.history.contains(base, builtOn);
  return !isKept && (await git.history.contains(head, builtOn)) ? builtOn : undefined;
}
