import { resolve } from 'node:path';
import { Git, History, refOf, Remote, type Identity, type MovingAddress, type TokenSource } from '@org/git';
import pLimit from 'p-limit';
import type { Confiner } from './confiner.ts';
import { GitDirectory } from './git-directory.ts';
import { Worktree } from './worktree.ts';

export interface CloneOptions {
  readonly directory: string;
  /** Names the tracking refs, `refs/remotes/<remoteName>/…`. The remote's own URL is never used. */
  readonly remoteName: string;
  /** An HTTP or HTTPS address. Only `remote` and `remoteHeads` need it, and the token. */
  readonly url?: string | MovingAddress;
  readonly token?: string | TokenSource;
  readonly identity: Identity;
  /** Confines everything that runs in a worktree. */
  readonly sandbox?: Confiner;
}

/** A local clone that many worktrees share. */
export class Clone {
  readonly git: Git;
  readonly gitDirectory: GitDirectory;
  readonly history: History;
  /** Fetches and changes to the list of worktrees take git locks, so they go one at a time. */
  readonly exclusively = pLimit(1);

  constructor(readonly options: CloneOptions) {
    this.git = new Git(options.directory);
    this.gitDirectory = new GitDirectory(this.git);
    this.history = new History(this.git, options.identity);
  }

  get remote(): Remote {
    const { url, token } = this.options;
    if (url === undefined || token === undefined)
      throw new Error('To reach its remote, give the clone a url and a token.');
    return new Remote(this.git, url, token);
  }

  /** A worktree on `branch`, or a detached one. It need not exist yet. */
  worktree(directory: string, branch?: string): Worktree {
    return new Worktree(this, resolve(directory), branch);
  }

  trackingRef(branch: string): string {
    return `refs/remotes/${this.options.remoteName}/${branch}`;
  }

  /** The tips of these branches on the remote now, with their commits at hand. Only what has moved is fetched. */
  async remoteHeads(branches: readonly string[]): Promise<Map<string, string>> {
    const heads = await this.remote.heads(branches);
    return this.exclusively(async () => {
      const tracked = await this.#tracked(branches);
      const moved = branches.filter((branch) => heads.has(branch) && heads.get(branch) !== tracked.get(branch));
      if (moved.length === 0) return heads;
      await this.remote.fetch(moved.map((branch) => `+${refOf(branch)}:${this.trackingRef(branch)}`));
      return new Map([...heads, ...(await this.#tracked(moved))]);
    });
  }

  /** Notes where we have just put a remote branch, which spares fetching it back. */
  async track(branch: string, sha: string | undefined): Promise<void> {
    const ref = this.trackingRef(branch);
    await this.exclusively(() => this.git.text(sha ? ['update-ref', ref, sha] : ['update-ref', '-d', ref]));
  }

  async #tracked(branches: readonly string[]): Promise<Map<string, string>> {
    const refs = branches.map((branch) => this.trackingRef(branch));
    const listing = await this.git.text(['for-each-ref', '--format=%(objectname) %(refname)', ...refs]);
    const rows = listing.split('\n').map((line) => line.split(' '));
    const prefix = this.trackingRef('').length;
    return new Map(rows.flatMap(([sha, ref]) => (sha && ref ? [[ref.slice(prefix), sha] as const] : [])));
  }
}
