import type { ClaimedIssue } from '../claimed-issue.ts';
import { WorktreeNotes } from './worktree-notes.ts';

/**
 * Changing a checkout's files takes time, and a crash in the middle would leave what looks like somebody's edits. So
 * each such change, which only ever starts from a clean checkout, first notes the commits to pass through to mend it.
 */
async function mendably(claimed: ClaimedIssue, mendThrough: string[], change: () => Promise<void>): Promise<void> {
  const notes = new WorktreeNotes(claimed.repo, claimed.worktree);
  notes.add({ mendThrough });
  try {
    await change();
  } finally {
    notes.add({ mendThrough: undefined });
    claimed.git.forgetCheckout();
  }
}

/** Moves the issue's branch, and its checkout if there is one, from one commit to another. */
export async function moveCheckout(claimed: ClaimedIssue, from: string, to: string): Promise<void> {
  const { worktree, git } = claimed;
  const [before, after] = await Promise.all([git.history.tree(from), git.history.tree(to)]);
  if (worktree.exists() && before !== after) return mendably(claimed, [to], () => worktree.moveTo(to));
  await worktree.replaceTip(from, to);
  git.forgetCheckout();
}

/** Starts a rebase that is known to conflict, and leaves it stopped there for an agent. */
export function beginRebase(claimed: ClaimedIssue, head: string, onto: string): Promise<void> {
  return mendably(claimed, [onto, head], () => claimed.worktree.beginRebase(onto));
}

export async function mendCheckout(claimed: ClaimedIssue): Promise<void> {
  const { worktree, repo } = claimed;
  const { mendThrough } = new WorktreeNotes(repo, worktree).read();
  if (mendThrough && worktree.exists()) await mendably(claimed, [...mendThrough], () => worktree.force(mendThrough));
}
