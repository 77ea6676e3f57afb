import type { ClaimedIssue } from '../claimed-issue.ts';
import { removeWorkspace } from '../jobs/workspace.ts';

/** Deletes only what is proved to be elsewhere: in the ended pull request, whose head is `head`, or on the base. */
export async function discardBranch(claimed: ClaimedIssue, head: string): Promise<void> {
  const { repo, git, worktree, branch } = claimed;
  const { clone } = repo;
  const log = claimed.log.channel('worktree_lifecycle');
  const [checkout, remote] = await Promise.all([git.checkout(), git.remote()]);
  const keepers = (await clone.history.resolve(head)) ? [head, remote.base] : [remote.base];
  const isKept = async (sha: string): Promise<boolean> =>
    sha === head || (await clone.history.commits(sha, keepers)).length === 0;

  if (checkout.dirty.length > 0 || checkout.offBranch || (checkout.head && !(await isKept(checkout.head)))) {
    log.info(`Keeping ${worktree.directory} and ${branch}, which hold work that was never pushed.`);
    return;
  }
  await removeWorkspace(claimed, worktree);
  if (checkout.head) await worktree.deleteBranch(checkout.head);

  if (remote.head && !(await isKept(remote.head))) {
    log.info(`Keeping ${branch} on the remote, since it has commits that the pull request lacks.`);
    return;
  }
  const result = remote.head && (await claimed.writes.send(() => clone.remote.push(branch, undefined, remote.head)));
  if (result && result.kind !== 'pushed') log.warn(`${branch} could not be deleted on the remote (${result.kind}).`);
  else await clone.track(branch, undefined);
}
