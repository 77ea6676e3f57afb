import type { Git } from './git.ts';
import type { Commits } from './commits.ts';

export type Rebase =
  | { readonly kind: 'clean'; readonly sha: string }
  | { readonly kind: 'conflicts'; readonly paths: readonly string[] }
  /** Git cannot combine the two at all, as with unrelated histories. */
  | { readonly kind: 'failed'; readonly cause: string };

type Merge = Exclude<Rebase, { kind: 'clean' }> | { readonly kind: 'clean'; readonly tree: string };

/** Merges two commits in memory. */
export async function mergeOf(git: Git, ours: string, theirs: string): Promise<Merge> {
  const { exitCode, stdout, stderr } = await git.attempt([
    'merge-tree',
    '--write-tree',
    '--name-only',
    '--no-messages',
    '-z',
    ours,
    theirs,
  ]);
  const [tree = '', ...paths] = stdout.toString().split('\0').filter(Boolean);
  if (exitCode === 0) return { kind: 'clean', tree };
  return exitCode === 1 && tree ? { kind: 'conflicts', paths } : { kind: 'failed', cause: stderr };
}

/**
 * Puts the commits of `head` on top of `onto`, with no checkout, so there is no half-done state for a crash to leave.
 * Where replaying them one by one would not give the tree that merging gives, the result is that merge: this keeps what
 * a person resolved in a merge of their own, and spares a conflict that a later commit undoes.
 */
export async function rebase(git: Git, commits: Commits, head: string, onto: string): Promise<Rebase> {
  const whole = await mergeOf(git, head, onto);
  if (whole.kind !== 'clean') return whole;

  const picks = (await git.text(['rev-list', '--reverse', '--topo-order', '--no-merges', `${onto}..${head}`]))
    .split('\n')
    .filter(Boolean);
  let tip = { sha: onto, tree: (await commits.read(onto)).tree };
  for (const sha of picks) {
    const pick = await commits.read(sha);
    // A stand-in for the tip, with the pick's own parent, makes that parent the base of the merge.
    const step = await mergeOf(git, await commits.write(pick, { tree: tip.tree, parents: pick.parents }), sha);
    if (step.kind !== 'clean') break;
    if (step.tree !== tip.tree)
      tip = { tree: step.tree, sha: await commits.write(pick, { tree: step.tree, parents: [tip.sha] }) };
  }
  if (tip.tree === whole.tree) return { kind: 'clean', sha: tip.sha };
  const merge = { tree: whole.tree, parents: [head, onto], ownMessage: 'Merge the base branch' };
  return { kind: 'clean', sha: await commits.write(await commits.read(head), merge) };
}
