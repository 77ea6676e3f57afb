import { refOf, type Remote } from '@org/git';
import type { Clock } from '../clock.ts';
import type { Network } from '../network.ts';
import { historyOf, type Objects } from './history.ts';
import { ModelWorktree } from './worktree.ts';

/** The daemon's clone, with as much of `Clone` as the engine uses. */
export class ModelClone {
  readonly options = { directory: '/clone', remoteName: 'origin', identity: { name: 'us', email: 'us@example.com' } };
  readonly worktrees = new Map<string, ModelWorktree>();
  readonly history: ReturnType<typeof historyOf>;

  constructor(
    readonly objects: Objects,
    private readonly network: Network,
    private readonly clock: Clock,
  ) {
    this.history = historyOf(objects, (work) => clock.forDaemon(work));
  }

  readonly git = {
    text: ([command, ...words]: string[]): Promise<void> => {
      if (command !== 'update-ref') throw new Error(`The model has no git ${command}.`);
      return words[0] === '-d' ? this.#setRef(words[1]!, undefined) : this.#setRef(words[0]!, words[1]);
    },
  };

  readonly remote: Partial<Remote> = {
    heads: (patterns) => this.#heads(patterns),
    refTip: (ref) => this.network.readOrigin((origin) => origin.refs.get(ref)),
    fetch: (refspecs) =>
      this.network.readOrigin((origin) => {
        for (const [from = '', to = ''] of refspecs.map((refspec) => refspec.slice('+'.length).split(':')))
          this.objects.refs.set(to, this.objects.take(origin.refs.get(from)!));
      }),
    push: (branch, sha, lease) => this.network.push(refOf(branch), sha, lease),
    pushRef: (ref, sha, lease) => this.network.push(ref, sha, lease),
  };

  exclusively<T>(work: () => T): T {
    return work();
  }

  worktree(directory: string, branch?: string): ModelWorktree {
    const worktree = this.worktrees.get(directory) ?? new ModelWorktree(this.objects, this.clock, directory);
    this.worktrees.set(directory, worktree);
    worktree.branch = branch;
    return worktree;
  }

  trackingRef(branch: string): string {
    return `refs/remotes/origin/${branch}`;
  }

  async remoteHeads(branches: readonly string[]): Promise<Map<string, string>> {
    const heads = await this.#heads(branches);
    for (const [branch, sha] of heads) this.objects.refs.set(this.trackingRef(branch), this.objects.take(sha));
    return heads;
  }

  track(branch: string, sha: string | undefined): Promise<void> {
    return this.#setRef(this.trackingRef(branch), sha);
  }

  #heads(patterns: readonly string[]): Promise<Map<string, string>> {
    const isWanted = (name: string): boolean =>
      patterns.some((pattern) => (pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
    return this.network.readOrigin(
      (origin) => new Map(origin.branches().flatMap(({ name, sha }) => (isWanted(name) ? [[name, sha]] : []))),
    );
  }

  #setRef(ref: string, sha: string | undefined): Promise<void> {
    return this.clock.forDaemon(() => {
      if (!sha) return void this.objects.refs.delete(ref);
      this.objects.need(sha);
      this.objects.refs.set(ref, sha);
    });
  }
}
