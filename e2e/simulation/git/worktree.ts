import { GitError, refOf } from '@org/git';
import type { Checkout, Worktree } from '@org/git-worktrees';
import type { Clock } from '../clock.ts';
import type { Files } from './graph.ts';
import type { Objects } from './history.ts';

/** Long enough for a kill to fall in the middle. */
const CHECKOUT_MS = 400;

/** A checkout as the engine uses it, and as an agent works in it. */
export class ModelWorktree implements Partial<Worktree> {
  loose: Files = {};
  /** Set while a rebase is stopped at a conflict. */
  rebasingOnto?: string;
  #exists = false;
  #detachedAt?: string;

  constructor(
    private readonly objects: Objects,
    private readonly clock: Clock,
    readonly directory: string,
    public branch?: string,
  ) {}

  get tip(): string | undefined {
    return this.branch ? this.objects.refs.get(refOf(this.branch)) : this.#detachedAt;
  }

  set tip(sha: string) {
    this.objects.take(sha);
    if (this.branch) this.objects.refs.set(refOf(this.branch), sha);
    else this.#detachedAt = sha;
  }

  exists(): boolean {
    return this.#exists;
  }

  ensure(start: string): Promise<void> {
    return this.clock.forDaemon(() => {
      this.objects.need(start);
      this.tip ??= start;
      this.#exists = true;
    });
  }

  inspect(): Promise<Checkout> {
    return this.clock.forDaemon(() => ({
      head: this.rebasingOnto ?? this.tip,
      offBranch: this.rebasingOnto !== undefined,
      dirty: Object.keys(this.loose),
      ignored: [],
    }));
  }

  moveTo(sha: string): Promise<void> {
    return this.#changeFiles(sha, () => (this.tip = sha));
  }

  beginRebase(onto: string): Promise<void> {
    return this.#changeFiles(onto, () => {
      const { conflicts } = this.objects.graph.merge(this.tip!, onto);
      this.loose = Object.fromEntries(conflicts.map((path) => [path, 'both sides']));
      this.rebasingOnto = onto;
    });
  }

  force(commits: readonly string[]): Promise<void> {
    return this.clock.forDaemon(() => {
      this.#clear();
      this.tip = commits.at(-1)!;
    });
  }

  replaceTip(from: string, to: string): Promise<void> {
    return this.clock.forDaemon(() => {
      this.#expectTip(from);
      this.tip = to;
    });
  }

  remove(): Promise<void> {
    if (!this.#exists) return Promise.resolve();
    return this.clock.forDaemon(() => {
      this.#clear();
      this.#exists = false;
      this.#detachedAt = undefined;
    });
  }

  deleteBranch(tip: string): Promise<void> {
    return this.clock.forDaemon(() => {
      this.#expectTip(tip);
      if (!this.#exists) this.objects.refs.delete(refOf(this.branch!));
    });
  }

  confined: Worktree['confined'] = (_, run) => run({ wrapper: [], env: {} });
  hasUnpushedSubmodule = () => Promise.resolve(false);
  hidesEdits = () => Promise.resolve(false);
  isCheckedOutElsewhere = () => Promise.resolve(false);

  /** A kill takes git with it, and leaves the files half changed. */
  async #changeFiles(to: string, finish: () => void): Promise<void> {
    const before = this.loose;
    this.objects.need(to);
    this.loose = { ...before, 'half-written': '' };
    await this.clock.forDaemon(() => {}, CHECKOUT_MS);
    this.loose = before;
    finish();
  }

  #expectTip(sha: string): void {
    if (this.tip !== sha) throw new GitError(`${this.branch} is at ${this.tip}, and not at ${sha}`);
  }

  #clear(): void {
    this.loose = {};
    this.rebasingOnto = undefined;
  }
}
