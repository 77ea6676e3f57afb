import type { Worktree } from '@org/git-worktrees';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { worktreePath } from '../names.ts';
import type { Request } from './spool.ts';

function isScratch(request: Request): boolean {
  return request.kind === 'agent' && request.role === 'decomposer';
}

function scratchOf({ repo, number }: ClaimedIssue): Worktree {
  return repo.clone.worktree(worktreePath(repo, 'decompose', number));
}

/** The decomposer gets a throwaway checkout of the base. Everything else runs in the issue's own worktree. */
export function workspaceOf(claimed: ClaimedIssue, request: Request): Worktree {
  return isScratch(request) ? scratchOf(claimed) : claimed.worktree;
}

/** Makes sure that the worktree exists and, unless it holds work of ours, that it is level with the remote. */
export async function prepareWorkspace(claimed: ClaimedIssue, request: Request): Promise<void> {
  const { git } = claimed;
  const worktree = workspaceOf(claimed, request);
  const { base, head = base } = await git.remote();
  if (isScratch(request)) {
    await worktree.remove();
    await worktree.ensure(base);
    return;
  }
  await worktree.ensure(head);
  const checkout = await git.checkout();
  const behind = checkout.head !== undefined && checkout.head !== head;
  if (behind && checkout.dirty.length === 0 && !checkout.offBranch && !(await git.hasUnpublished())) {
    await worktree.moveTo(head);
  }
  git.forgetCheckout();
}

/** Removes the scratch checkout once its result is saved. One that was changed stays, for a person to look at. */
export async function releaseScratch(claimed: ClaimedIssue): Promise<void> {
  const { job, park_reason: reason } = claimed.state;
  if (!job && reason !== 'decomposer_dirty') await scratchOf(claimed).remove();
}
