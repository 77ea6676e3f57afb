import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Git, refOf, type Identity } from '@org/git';

/**
 * The user's own configuration decides how their files are checked out. No transport but a path is allowed, so
 * neither a partial clone nor LFS can call their remote.
 */
const AS_THE_USER = {
  env: {
    GIT_CONFIG_GLOBAL: process.env['GIT_CONFIG_GLOBAL'],
    GIT_CONFIG_NOSYSTEM: process.env['GIT_CONFIG_NOSYSTEM'],
    GIT_ALLOW_PROTOCOL: 'file',
    GIT_NO_LAZY_FETCH: '1',
    GIT_LFS_SKIP_SMUDGE: '1',
  },
};
export const QUIET_FETCH = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];
const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-apply', 'sequencer', 'BISECT_LOG'];
const MOST_NAMED = 5;

/** The clone that the user works in. It is only read, but for `fastForward`. */
export class UsersClone {
  private constructor(
    readonly directory: string,
    /** Shared by all of its worktrees. */
    readonly gitDirectory: string,
  ) {}

  static async at(path: string): Promise<UsersClone> {
    const args = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir'];
    const { ok, stdout } = await new Git(resolve(path)).attempt(args);
    const [top, common] = stdout.toString().split('\n');
    if (!ok || !top || !common) {
      const fix = 'Run this in a clone, or give the path of one.';
      throw new Error(`${resolve(path)} is not in a git checkout that this user owns. ${fix}`);
    }
    return new UsersClone(realpathSync(top), realpathSync(common));
  }

  async currentBranch(): Promise<string | undefined> {
    return (await this.#ask(['symbolic-ref', '--quiet', 'HEAD']))?.slice(refOf('').length);
  }

  tip(branch: string): Promise<string | undefined> {
    return this.#ask(['show-ref', '--verify', '--hash', refOf(branch)]);
  }

  async isPartial(): Promise<boolean> {
    const keys = String.raw`^(extensions\.partialclone|remote\..*\.promisor)$`;
    return (await this.#ask(['config', '--get-regexp', keys])) !== undefined;
  }

  async identity(): Promise<Identity | undefined> {
    const [name, email] = await Promise.all(['user.name', 'user.email'].map((key) => this.#ask(['config', key])));
    return name && email ? { name, email } : undefined;
  }

  /** The worktree that has the branch checked out. */
  async checkoutOf(branch: string): Promise<string | undefined> {
    const listing = (await this.#ask(['worktree', 'list', '--porcelain', '-z'])) ?? '';
    const entry = listing.split('\0\0').find((lines) => lines.split('\0').includes(`branch ${refOf(branch)}`));
    return entry?.split('\0', 1)[0]?.slice('worktree '.length);
  }

  /** Moves the branch on to a commit of the repository at `source`, or else says what is in the way. No hook runs. */
  async fastForward(branch: string, sha: string, source: string): Promise<string | undefined> {
    const checkout = await this.checkoutOf(branch);
    // Git refuses this refspec for a branch that a rebase or a bisection has left for the moment.
    const wanted = checkout ? sha : `${sha}:${refOf(branch)}`;
    const fetched = await new Git(this.directory).attempt([...QUIET_FETCH, source, wanted], AS_THE_USER);
    if (!fetched.ok) return `Git refused: ${fetched.stderr || 'the branch has just moved.'}`;
    if (!checkout) return undefined;

    const git = new Git(checkout);
    const obstacle = await obstacleIn(git, sha);
    if (obstacle) return obstacle;
    const plainly = ['-c', `branch.${branch}.mergeOptions=`, 'merge', '--quiet', '--ff-only', '--no-autostash'];
    const merged = await git.attempt([...plainly, '--no-overwrite-ignore', sha], AS_THE_USER);
    return merged.ok ? undefined : `Git refused: ${merged.stderr}`;
  }

  async #ask(args: readonly string[]): Promise<string | undefined> {
    const { ok, stdout } = await new Git(this.directory).attempt(args, AS_THE_USER);
    return ok ? stdout.toString().trimEnd() : undefined;
  }
}

/** Git checks most of this itself, but it would bring back a file that the user has deleted and not yet committed. */
async function obstacleIn(git: Git, sha: string): Promise<string | undefined> {
  const own = await git.text(['rev-parse', '--absolute-git-dir'], AS_THE_USER);
  if (UNDER_WAY.some((name) => existsSync(join(own, name))))
    return 'A merge, a cherry-pick or the like is under way there. Finish it first.';

  const pathsOf = async (...args: string[]): Promise<string[]> =>
    (await git.text([...args, '--no-renames', '-z'], AS_THE_USER)).split('\0').filter(Boolean);
  const incoming = new Set(await pathsOf('diff-tree', '-r', '--name-only', 'HEAD', sha));
  const changed = (await pathsOf('status', '--porcelain', '--untracked-files=all')).map((line) => line.slice(3));
  const both = changed.filter((path) => incoming.has(path));
  if (both.length === 0) return undefined;
  const rest = both.length > MOST_NAMED ? ` and ${both.length - MOST_NAMED} more` : '';
  return `You have uncommitted changes to ${both.slice(0, MOST_NAMED).join(', ')}${rest}. Commit or stash them first.`;
}
