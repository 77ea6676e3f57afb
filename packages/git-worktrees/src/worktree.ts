import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { mkdir, rename, rm, rmdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Git, GitError, refOf } from '@org/git';
import type { Confinement, Mount } from '@org/sandbox';
import type { Clone } from './clone.ts';
import type { Access } from './confiner.ts';
import { recordOf } from './git-directory.ts';
import { LentBranch } from './lent-branch.ts';

export interface Checkout {
  /** Missing when there is neither a worktree nor a branch. */
  readonly head?: string;
  /** Whether HEAD has left the worktree's own branch. */
  readonly offBranch: boolean;
  /** Paths that are changed or untracked. Ignored files do not count. */
  readonly dirty: readonly string[];
  /** Ignored files, and ignored directories as a whole. */
  readonly ignored: readonly string[];
}

/** One worktree of a clone. Any failure of git throws: nothing unread is taken for clean. */
export class Worktree {
  readonly #lent?: LentBranch;
  readonly #staging: string;
  readonly #leaving: string;

  constructor(
    private readonly clone: Clone,
    readonly directory: string,
    readonly branch?: string,
  ) {
    if (branch && clone.options.sandbox) this.#lent = new LentBranch(clone, directory, branch);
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
    const fresh = this.#gitIn(staging);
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
    if (!this.exists()) return { head: await this.#branchTip(), offBranch: false, dirty: [], ignored: [] };
    const flags = ['--porcelain=v2', '--branch', '--no-ahead-behind', '--no-renames', '--untracked-files=normal', '-z'];
    await this.#lent?.collect();
    const status = await this.#gitIn(this.directory).text([
      'status',
      ...flags,
      '--ignore-submodules=none',
      '--ignored=matching',
    ]);
    const records = status.split('\0').filter(Boolean);
    const header = (name: string): string | undefined =>
      records.find((record) => record.startsWith(`# branch.${name} `))?.split(' ')[2];
    const head = header('oid');
    return {
      head: head === '(initial)' ? undefined : head,
      offBranch: header('head') !== (this.branch ?? '(detached)'),
      dirty: records.filter((record) => !/^[#!]/.test(record)).map(pathOf),
      ignored: records.filter((record) => record.startsWith('!')).map(pathOf),
    };
  }

  /** Whether a file is there whose edits git has been told to overlook, and which `inspect` therefore cannot judge. */
  async hidesEdits(): Promise<boolean> {
    if (!this.exists()) return false;
    const entries = (await this.#gitIn(this.directory).text(['ls-files', '-v', '-z'])).split('\0');
    // What a sparse checkout leaves out is marked too, but is not there.
    return entries.some((entry) => /^[a-zS] /.test(entry) && existsSync(join(this.directory, entry.slice(2))));
  }

  /** Whether a submodule holds a commit that none of its remotes is known to have. It would go with the worktree. */
  async hasUnpushedSubmodule(): Promise<boolean> {
    if (!existsSync(join(this.directory, '.gitmodules'))) return false;
    const unpushed = 'git rev-list --max-count=1 HEAD --branches --not --remotes';
    return (
      (await this.#gitIn(this.directory).text(['submodule', '--quiet', 'foreach', '--recursive', unpushed])) !== ''
    );
  }

  /** Moves HEAD and the files to `sha`. Git refuses if that would lose an edit. */
  async moveTo(sha: string): Promise<void> {
    await this.#withBranch((branch) => this.#gitIn(this.directory, branch).text(['reset', '--quiet', '--keep', sha]));
  }

  /** Starts to bring the branch up to date with `onto`, and leaves git stopped at the first conflict. */
  async beginRebase(onto: string): Promise<void> {
    const { name, email } = this.clone.options.identity;
    const identity = ['-c', `user.name=${name}`, '-c', `user.email=${email}`];
    await this.#withBranch(async (branch) => {
      const git = this.#gitIn(this.directory, branch);
      // A rebase would drop the branch's merges, and with them whatever a person resolved there.
      const hasMerges = await git.text(['rev-list', '--merges', '--max-count=1', `${onto}..HEAD`]);
      const command = hasMerges ? ['merge', '--no-edit'] : ['rebase', '--merge', '--no-autosquash', '--no-update-refs'];
      const { exitCode, stderr } = await git.attempt([...identity, ...command, '--no-autostash', onto]);
      if (exitCode !== 0 && exitCode !== 1)
        throw new GitError(`git ${command[0]} failed in ${this.directory}: ${stderr}`);
    });
  }

  /** Forces the checkout through each commit in turn, out of whatever state a killed git left. Edits are lost. */
  async force(commits: readonly string[]): Promise<void> {
    await this.#withBranch(async (branch) => {
      const git = this.#gitIn(this.directory, branch);
      // Not asked of git, which would follow a link that something confined left under a lock's name.
      for (const lock of ['index.lock', 'HEAD.lock']) await rm(join(recordOf(this.directory), lock), { force: true });
      await git.attempt(['rebase', '--quit']);
      await git.text(['clean', '--quiet', '--force', '--', '.merge_file_*']);
      if (this.branch) await git.text(['symbolic-ref', 'HEAD', refOf(this.branch)]);
      for (const sha of commits) await git.text(['reset', '--quiet', '--hard', '--no-recurse-submodules', sha]);
    });
  }

  /** Runs something that may work and commit here. `access` is asked for only if there is a sandbox. */
  async confined<T, A extends Access>(
    access: () => Promise<A>,
    run: (confinement: Confinement) => Promise<T>,
  ): Promise<T> {
    const { sandbox } = this.clone.options;
    if (!sandbox) return run({ wrapper: [], env: {} });
    const asked = await access();
    const own = await this.clone.gitDirectory.mountsFor(this.directory);
    return this.#withBranch((branch) =>
      run(sandbox.confine(this.directory, { ...asked, mounts: [...asked.mounts, ...own, ...branch] })),
    );
  }

  /** Moves the branch between two commits with the same tree. Throws if it is no longer at `from`. */
  async replaceTip(from: string, to: string): Promise<void> {
    if (this.branch) await this.clone.git.text(['update-ref', '--no-deref', refOf(this.branch), to, from]);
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

  /** Whether the directory is a worktree that this clone knows of, and not something else in its place. */
  async belongsToClone(): Promise<boolean> {
    return this.exists() && (await this.#listing()).some(({ path }) => path === realpathSync(this.directory));
  }

  async isCheckedOutElsewhere(): Promise<boolean> {
    const here = existsSync(this.directory) && realpathSync(this.directory);
    return (await this.#listing()).some(
      ({ path, ref }) => ref === refOf(this.branch ?? '') && path !== here && existsSync(path),
    );
  }

  /** When the directory, its index or its HEAD last changed, in epoch milliseconds. With no directory, it is never. */
  lastTouched(): number {
    const link =
      this.exists() && statSync(join(this.directory, '.git')).isFile()
        ? readFileSync(join(this.directory, '.git'), 'utf8')
        : '';
    const admin = resolve(this.directory, link.replace(/^gitdir: /, '').trim());
    const paths = [this.directory, join(admin, 'index'), join(admin, 'logs', 'HEAD')];
    return Math.max(...paths.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? -Infinity));
  }

  /** Deletes the local branch, unless somebody has it checked out. Throws if it is no longer at `tip`. */
  async deleteBranch(tip: string): Promise<void> {
    const { branch, clone } = this;
    if (!branch) return;
    await clone.exclusively(async () => {
      const checkout = await clone.git.text(['for-each-ref', '--format=%(worktreepath)', refOf(branch)]);
      if (!existsSync(checkout)) await clone.git.text(['update-ref', '--no-deref', '-d', refOf(branch), tip]);
    });
  }

  /** Deletes a directory that was set aside, and git's record of it, which an earlier try may have removed already. */
  async #sweep(aside: string, recordedAs: string): Promise<void> {
    if (!existsSync(aside)) return;
    await this.clone.exclusively(() => this.clone.git.attempt(['worktree', 'remove', '-f', '-f', recordedAs]));
    await rm(aside, { recursive: true, force: true });
  }

  /** Git runs what a worktree's files tell it to, a nested repository's filters for one, so it is confined too. */
  #gitIn(directory: string, further: readonly Mount[] = []): Git {
    const { gitDirectory, options } = this.clone;
    const { sandbox } = options;
    if (!sandbox) return new Git(directory);
    return new Git(directory, async () =>
      sandbox.gitWrapper([...(await gitDirectory.mountsFor(directory)), ...further]),
    );
  }

  #withBranch<T>(use: (mounts: readonly Mount[]) => Promise<T>): Promise<T> {
    return this.#lent ? this.#lent.during((mount) => use([mount])) : use([]);
  }

  async #listing(): Promise<{ path: string; ref?: string }[]> {
    const entries = (await this.clone.git.text(['worktree', 'list', '--porcelain'])).split('\n\n');
    return entries.map((entry) => ({
      path: /^worktree (.*)/.exec(entry)?.[1] ?? '',
      ref: /^branch (.*)/m.exec(entry)?.[1],
    }));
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
