import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Change } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { localRefOf } from '../names.ts';
import { tearDown } from './workspace.ts';
import { WorktreeNotes } from './worktree-notes.ts';

/** Whether a fleet is moving the issue to this host, which has none of its sessions. */
export function changesHost({ fleet, state, repo }: ClaimedIssue): boolean {
  return fleet !== undefined && (state.work_host ?? repo.host) !== repo.host;
}

/** A resume that is bound to fail would cost a run. */
export function sessionsLeftBehind(claimed: ClaimedIssue): Change {
  return changesHost(claimed) ? { unset: Object.keys(claimed.state).filter((key) => key.endsWith('_session_id')) } : {};
}

/** Remembers under which name this disk holds the work, so that a machine that is merely renamed keeps it. */
export function noteHost({ repo, worktree, state }: ClaimedIssue): void {
  const notes = new WorktreeNotes(repo, worktree);
  if (worktree.exists() && notes.read().host !== state.work_host) notes.add({ host: state.work_host });
}

/** Once another host has carried an issue on, what was left here is nobody's work. It is set aside, and not lost. */
export async function setAsideOvertakenWork(claimed: ClaimedIssue): Promise<void> {
  const { repo, worktree, state, git } = claimed;
  const { work_host: host = repo.host, candidate } = state;
  const notes = host === repo.host ? {} : new WorktreeNotes(repo, worktree).read();
  if ((notes.host ?? host) === host || candidate?.host === repo.host) return;

  const { head, dirty } = await git.checkout();
  if (head && (await git.hasUnpublished())) {
    const ref = localRefOf(repo.slug, `refs/orchestrator/overtaken/issue-${claimed.number}/${head}`);
    await repo.clone.exclusively(() => repo.clone.git.text(['update-ref', ref, head]));
    claimed.log.warn(`${host} has carried this issue on. The commits that were left here are kept as ${ref}.`);
  }
  if (dirty.length > 0) {
    const kept = join(repo.hostDirectory, 'overtaken', `issue-${claimed.number}-${Date.now()}`);
    for (const path of dirty.filter((name) => existsSync(join(worktree.directory, name))))
      cpSync(join(worktree.directory, path), join(kept, path), { recursive: true, verbatimSymlinks: true });
    claimed.log.warn(`${host} has carried this issue on. The files that were loose here are kept in ${kept}.`);
  }
  await tearDown(claimed, worktree);
  await worktree.remove();
  git.forgetCheckout();
  const { head: tip } = await git.checkout();
  if (tip) await worktree.deleteBranch(tip);
  // Last, since after a crash only the notes say that the branch is not this host's work.
  new WorktreeNotes(repo, worktree).forget();
  git.forgetCheckout();
}

/** Without a fleet, two hosts on one repository is a mistake. */
export function warnOfOtherHost({ repo, state: { job }, fleet, files, log }: ClaimedIssue): void {
  if (!job || job.host === repo.host || fleet || files.read('other-host') === job.id) return;
  files.write('other-host', job.id);
  log.warn(`A job here is that of the host ${job.host}, and is left alone until ${job.expires_at}.`);
}
