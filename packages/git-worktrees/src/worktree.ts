import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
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

  constructor(
    private readonly clone: Clone,
    readonly directory: string,
    readonly branch?: string,
  ) {
    this.#git = new Git(directory);
  }

  exists(): boolean {
    return existsSync(join(this.directory, '.git'));
  }

  /** Creates the worktree if it is missing: on its branch if that exists, otherwise at `start`. */
  async ensure(start: string): Promise<void> {
    if (this.exists()) return;
    const { git, exclusively } = this.clone;
    const tip = await this.#branchTip();
    // Built aside and then moved in, so that a checkout cut short never passes for somebody's edits.
    const staging = `${this.directory}.new`;
    await mkdir(dirname(staging), { recursive: true });
    await rm(staging, { recursive: true, force: true });
    await exclusively(() =>
      git.text(['worktree', 'add', '-f', '-f', '--no-checkout', '--detach', staging, tip ?? start]),
    );
    const fresh = new Git(staging);
    await fresh.text(['reset', '--quiet', '--hard']);
    if (this.branch) {
      if (!tip) await git.text(['update-ref', refOf(this.branch), start, '']);
      await fresh.text(['symbolic-ref', 'HEAD', refOf(this.branch)]);
    }
    await exclusively(async () => {
      // Forgets an earlier worktree here whose directory was deleted by hand.
      if (!existsSync(this.directory)) await git.attempt(['worktree', 'remove', this.directory]);
      await rename(staging, this.directory);
      await this.#git.text(['worktree', 'repair']);
    });
  }

  /** With no worktree, this is what `ensure` would check out. */
  async inspect(): Promise<Checkout> {
    if (!this.exists()) return { head: await this.#branchTip(), offBranch: false, dirty: [] };
    const flags = ['--porcelain=v2', '--branch', '--no-ahead-behind', '--no-renames', '--untracked-files=normal', '-z'];
    const records = (await this.#git.text(['status', ...flags])).split('\0').filter(Boolean);
    const header = (name: string): string | undefined =>
      records.find((record) => record.startsWith(`# branch.${name} `))?.split(' ')[2];
    const head = header('oid');
    return {
      head: head === '(initial)' ? undefined : head,
      offBranch: header('head') !== (this.branch ?? '(detached)'),
      dirty: records.filter((record) => !record.startsWith('#')).map(pathOf),
    };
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
    if (!this.exists()) return;
    // Moved aside first, so that a removal cut short leaves no half of a checkout behind.
    const leaving = `${this.directory}.old`;
    await rm(leaving, { recursive: true, force: true });
    await rename(this.directory, leaving);
    await this.clone.exclusively(() => this.clone.git.text(['worktree', 'remove', this.directory]));
    await rm(leaving, { recursive: true, force: true });
  }

  /** Deletes the local branch, only if it is still at `tip`. */
  async deleteBranch(tip: string): Promise<void> {
    const { branch, clone } = this;
    if (branch) await clone.exclusively(() => clone.git.text(['update-ref', '-d', refOf(branch), tip]));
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
