import { lstatSync } from 'node:fs';
import { GitError, RemoteError } from '@org/git';
import type { Worktree } from '@org/git-worktrees';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { deleteWorkspace, scratchOf, tearDown } from '../jobs/workspace.ts';
import { WorktreeNotes } from '../jobs/worktree-notes.ts';
import { localRefOf } from '../names.ts';

export type KeptBecause =
  | 'symlink'
  | 'loose_files'
  | 'ignored_files'
  | 'unclear_ownership'
  | 'checked_out'
  | 'unaccounted_commits'
  | 'open_pull_request'
  | 'remote_refused';

/**
 * Deletes an issue's checkouts and branches if all that they hold is proved to be elsewhere: on the base, or as the
 * head of an ended pull request, which is one of `accounted`. Otherwise it says why not. Endings and cleanup share it.
 */
export async function discard(
  claimed: ClaimedIssue,
  accounted: readonly string[],
  dryRun = false,
): Promise<KeptBecause | undefined> {
  const { repo, git, worktree, branch } = claimed;
  const { clone } = repo;
  const remote = await git.remote();
  // A rewrite that we pushed just as the pull request ended holds nothing that its head lacks.
  const {
    published_is_rewrite: isRewrite,
    implementing_published_sha: pushedSha,
    implementing_published_lease: lease,
  } = claimed.state;
  const late = isRewrite && pushedSha && accounted.includes(lease ?? '') ? [pushedSha] : [];
  const known = await Promise.all([...accounted, ...late].map((sha) => clone.history.resolve(sha)));
  const keepers = [remote.base, ...known.flatMap((sha) => sha ?? [])];
  const isElsewhere = async (sha: string | undefined): Promise<boolean> =>
    sha === undefined || keepers.includes(sha) || (await clone.history.commits(sha, keepers)).length === 0;

  const checkouts = [worktree, scratchOf(claimed)];
  for (const checkout of checkouts) {
    const reason = await whyKeep(claimed, checkout, isElsewhere);
    if (reason) return reason;
  }
  if (await worktree.isCheckedOutElsewhere()) return 'checked_out';
  if (!(await isElsewhere(remote.head))) return 'unaccounted_commits';
  // Deleting the branch would close the pull requests that are stacked on it.
  if (remote.head && (await repo.github.openPullsOnto(branch)).length > 0) return 'open_pull_request';
  if (dryRun) return undefined;

  const { head: tip } = await git.checkout();
  for (const checkout of checkouts) {
    // A teardown can take minutes, in which somebody may have set to work here.
    const reason = (await tearDown(claimed, checkout)) && (await whyKeep(claimed, checkout, isElsewhere));
    if (reason) return reason;
    await deleteWorkspace(claimed, checkout);
  }
  const pushed = remote.head && (await claimed.writes.send(() => clone.remote.push(branch, undefined, remote.head)));
  if (pushed && pushed.kind !== 'pushed') return 'remote_refused';
  await clone.track(branch, undefined);
  if (tip) await worktree.deleteBranch(tip);
  git.forgetCheckout();
  git.forgetRemote();
  return undefined;
}

async function whyKeep(
  claimed: ClaimedIssue,
  checkout: Worktree,
  isElsewhere: (sha: string | undefined) => Promise<boolean>,
): Promise<KeptBecause | undefined> {
  const entry = lstatSync(checkout.directory, { throwIfNoEntry: false });
  if (entry?.isSymbolicLink()) return 'symlink';
  if (entry && !(await checkout.belongsToClone())) return 'unclear_ownership';
  const { head, dirty, ignored, offBranch } = await (checkout.branch ? claimed.git.checkout() : checkout.inspect());
  if (offBranch) return 'unclear_ownership';
  if (dirty.length > 0 || (await checkout.hidesEdits())) return 'loose_files';
  const built = new Set(new WorktreeNotes(claimed.repo, checkout).read().built);
  if (ignored.some((path) => !built.has(path))) return 'ignored_files';
  return (await isElsewhere(head)) && !(await checkout.hasUnpushedSubmodule()) ? undefined : 'unaccounted_commits';
}

/** The ending's share. What cannot be proved or read now is left for cleanup, and does not hold the ending up. */
export async function discardOnEnding(claimed: ClaimedIssue, keptAs?: string): Promise<void> {
  const pull = claimed.reading.pull?.record;
  const log = claimed.log.channel('worktree_lifecycle');
  try {
    // Deleting the branch would close a pull request that somebody has opened from it since.
    const pulls = await claimed.repo.github.pullsFrom(claimed.branch);
    const isInUse = pulls.some(({ open, number }) => open && number !== pull?.number);
    // With no pull request to hold it, what is on the remote must not end up under a ref of this host's alone.
    const isOnlyCopy = !pull && (await claimed.git.remote()).head !== undefined;
    const kept = keptAs && !isOnlyCopy && (await claimed.git.history.resolve(localRefOf(claimed.repo.slug, keptAs)));
    // The commit that is kept may be our rewrite of the one that the checkout is on.
    const { sha, from } = claimed.state.candidate ?? {};
    const saved = kept ? [kept, ...(kept === sha && from ? [from] : [])] : [];
    const accounted = pull && !pull.open ? [pull.reportedHead, ...saved] : saved;
    const reason = isInUse ? 'open_pull_request' : await discard(claimed, accounted);
    if (reason) log.info(`Keeping ${claimed.branch} and its worktree (${reason}).`);
  } catch (error) {
    if (!(error instanceof GitError) || error instanceof RemoteError) throw error;
    log.warn(`Keeping ${claimed.branch} and its worktree. ${error.message}`);
  }
}
