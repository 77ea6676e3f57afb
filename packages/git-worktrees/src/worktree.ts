import { existsSync } from 'node:fs';
import { mkdir, rename, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Git, refOf } from '@org/git';
import type { Clone } from './clone.ts';

export interface Checkout {
  /** Missing when there is neither a worktree nor a branch. */
  readonly head?: string;
  /** Whether HEAD has left the worktree's own branch. */
  readonly offBranch: boolean;
  /** Paths that are changed or untracked. Ignored files do not count. */
  readonly dirty: readonly string[];
}

/** One worktree of a clone. Any failure of git throws: nothing unread is taken for clean. */
export class Worktree {
  readonly #git: Git;
  readonly #staging: string;
  readonly #leaving: string;

  constructor(
    private readonly clone: Clone,
    readonly directory: string,
    readonly branch?: string,
  ) {
    this.#git = new Git(directory);
    // Both are deleted unseen, so their names are none that a person would give a backup.
    this.#staging = `${directory}.being-created`;
    this.#leaving = `${directory}.being-removed`;
  }

  exists(): boolean {
    return existsSync(join(this.directory, '.git'));
  }

  /** Creates the worktree if it is missing: on its branch if that exists, otherwise at `start`. */
  async ensure(start: string): Promise<void> {
    if (this.exists()) return;
    const { git, exclusively } = this.clone;
    // Throws if somebody's files are in the way.
    if (existsSync(this.directory)) await rmdir(this.directory);
    const tip = await this.#branchTip();
    // Built aside and then moved in, so that a checkout cut short never passes for somebody's edits.
    const staging = this.#staging;
    await mkdir(dirname(staging), { recursive: true });
    await rm(staging, { recursive: true, force: true });
    await exclusively(() =>
      git.text(['worktree', 'add', '-f', '-f', '--no-checkout', '--detach', staging, tip ?? start]),
    );
    const fresh = new Git(staging);
    await fresh.text(['reset', '--quiet', '--hard', '--no-recurse-submodules']);
    if (this.branch) {
      if (!tip) await git.text(['update-ref', refOf(this.branch), start, '']);
      await fresh.text(['symbolic-ref', 'HEAD', refOf(this.branch)]);
    }
    // Forced, to replace the record of an earlier worktree here whose directory was deleted by hand.
    await exclusively(() => git.text(['worktree', 'move', '-f', '-f', staging, this.directory]));
  }

  /** With no worktree, this is what `ensure` would check out. */
  async inspect(): Promise<Checkout> {
    if (!this.exists()) return { head: await this.#branchTip(), offBranch: false, dirty: [] };
    const flags = ['--porcelain=v2', '--branch', '--no-ahead-behind', '--no-renames', '--untracked-files=normal', '-z'];
    const status = await this.#git.text(['status', ...flags, '--ignore-submodules=none']);
    const records = status.split('\0').filter(Boolean);
    const header = (name: string): string | undefined =>
      records.find((record) => record.startsWith(`# branch.${name} `))?.split(' ')[2];
    const head = header('oid');
    return {
      head: head === '(initial)' ? undefined : head,
      offBranch: header('head') !== (this.branch ?? '(detached)'),
      dirty: records.filter((record) => !record.startsWith('#')).map(pathOf),
    };
  }

  /** A path for a note about this worktree, which is outside its files and goes away with it. */
  async notePath(name: string): Promise<string> {
    return join(await this.#git.text(['rev-parse', '--absolute-git-dir']), name);
  }

  /** Moves HEAD and the files to `sha`. Git refuses if that would lose an edit. */
  async moveTo(sha: string): Promise<void> {
    await this.#git.text(['reset', '--quiet', '--keep', sha]);
  }

  /** Moves the branch between two commits with the same tree. Throws if it is no longer at `from`. */
  async replaceTip(from: string, to: string): Promise<void> {
    if (this.branch) await this.clone.git.text(['update-ref', refOf(this.branch), to, from]);
  }

  /** Removes the worktree with whatever is in it. The caller proves that nothing in it is wanted. */
  async remove(): Promise<void> {
    if (this.exists()) {
      // Moved aside first, so that a removal cut short leaves no half of a checkout behind.
      await rm(this.#leaving, { recursive: true, force: true });
      await rename(this.directory, this.#leaving);
    }
    await this.#sweep(this.#leaving, this.directory);
    await this.#sweep(this.#staging, this.#staging);
  }

  /** Deletes the local branch, unless somebody has it checked out. Throws if it is no longer at `tip`. */
  async deleteBranch(tip: string): Promise<void> {
    const { branch, clone } = this;
    if (!branch) return;
    await clone.exclusively(async () => {
      const checkout = await clone.git.text(['for-each-ref', '--format=%(worktreepath)', refOf(branch)]);
      if (!existsSync(checkout)) await clone.git.text(['update-ref', '-d', refOf(branch), tip]);
    });
  }

  /** Deletes a directory that was set aside, and git's record of it, which an earlier try may have removed already. */
  async #sweep(aside: string, recordedAs: string): Promise<void> {
    if (!existsSync(aside)) return;
    await this.clone.exclusively(() => this.clone.git.attempt(['worktree', 'remove', '-f', '-f', recordedAs]));
    await rm(aside, { recursive: true, force: true });
  }

  async #branchTip(): Promise<string | undefined> {
    return this.branch && this.clone.history.resolve(refOf(this.branch));
  }
}

/** The path is what follows a fixed number of fields, which depends on the kind of record. */
function pathOf(record: string): string {
  const fields = { '1': 8, u: 10 }[record.charAt(0)] ?? 1;
  return record.split(' ').slice(fields).join(' ');
}
