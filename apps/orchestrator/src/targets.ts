import { existsSync, realpathSync } from 'node:fs';
import type { Problem, Settings } from '@org/config';
import { defaultBranchOf, slugOf, topOf } from './clones.ts';
import { credentialFilesOf, loginFor, type Login } from './logins.ts';
import type { RepoEntry } from './repos.ts';
import { expandPath } from './setting-kinds.ts';
import { BASE_BRANCH, REMOTE_NAME, REPO, REPOS, TARGET_REPO_ROOT } from './settings.ts';

/** A repository to serve, with its clone checked and its login found. */
export interface Target extends RepoEntry {
  readonly login: Login;
  /** The token files and the key file that exist for it, used or not. Agents must not see them. */
  readonly credentialFiles: readonly string[];
}

/** Works out the repositories from the settings and their clones. Whatever is wrong goes into `problems`. */
export async function findTargets(settings: Settings, problems: Problem[]): Promise<Target[]> {
  if (settings.problems([REPOS]).length > 0) return [];
  const listed = settings.get(REPOS)?.map((entry) => ({ ...entry, clone: expandPath(entry.clone) }));
  const targets: Target[] = [];
  const entries = listed ?? (await singleEntry(settings, problems));
  const clones = entries.map(({ clone }) => clone);
  for (const entry of entries) {
    if (listed) await checkClone(entry.clone, 'REPOS', problems);
    if (!/^(?!-)[^\s~^:?*[\\]+$/.test(entry.baseBranch)) {
      problems.push({
        what: `"${entry.baseBranch}" is not a branch name.`,
        fix: `Correct the base branch of ${entry.slug}.`,
      });
    }
    const login = loginFor(entry.slug, { settings, clones, problems });
    if (login) targets.push({ ...entry, login, credentialFiles: credentialFilesOf(entry.slug, settings) });
  }
  return targets;
}

export async function singleEntry(settings: Settings, problems: Problem[]): Promise<RepoEntry[]> {
  const clone = settings.get(TARGET_REPO_ROOT) ?? (await topOf(process.cwd())) ?? process.cwd();
  const isClone = await checkClone(clone, 'TARGET_REPO_ROOT', problems);
  if (settings.problems([REPO]).length > 0) return [];

  const remote = settings.get(REMOTE_NAME);
  const slug = settings.get(REPO) ?? (isClone ? await slugOf(clone, remote) : undefined);
  if (!slug && isClone) {
    problems.push({
      what: `REPO is not set, and the remote "${remote}" of ${clone} names no repository.`,
      fix: 'Set it to owner/name.',
    });
  }
  const baseBranch = settings.get(BASE_BRANCH) ?? (isClone ? await defaultBranchOf(clone, remote) : 'main');
  return slug ? [{ slug, clone, baseBranch, remote }] : [];
}

async function checkClone(clone: string, name: string, problems: Problem[]): Promise<boolean> {
  const isClone = existsSync(clone) && (await topOf(clone)) === realpathSync(clone);
  if (!isClone) {
    problems.push({
      what: `${clone} is not the top of a git checkout that this user owns.`,
      fix: `Clone the repository, and give that path in ${name}.`,
    });
  }
  return isClone;
}
