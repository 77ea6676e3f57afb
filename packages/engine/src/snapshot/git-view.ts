import { GitError, type History } from '@org/git';
import type { Checkout, Worktree } from '@org/git-worktrees';
import type { GitView } from '@org/registry';
import { WorktreeNotes } from '../jobs/worktree-notes.ts';
import type { Repository } from '../repository.ts';
import type { Heads } from './remote-branches.ts';

/** Asks git each question at most once, so that one decision sees one picture. */
export class IssueGit implements GitView {
  readonly history: History;
  #checkout?: Promise<Checkout>;
  #heads?: Promise<Heads>;
  #reported?: string;

  constructor(
    private readonly repo: Repository,
    private readonly worktree: Worktree,
    readonly branch: string,
    private readonly lastPushed: () => string | undefined,
  ) {
    this.history = repo.clone.history;
  }

  checkout(): Promise<Checkout> {
    return (this.#checkout ??= this.worktree.inspect());
  }

  remote(): Promise<Heads> {
    return (this.#heads ??= this.#readHeads());
  }

  builtOn(): string | undefined {
    return new WorktreeNotes(this.repo, this.worktree).read().builtOn ?? this.lastPushed();
  }

  levelWith(head: string): void {
    const notes = new WorktreeNotes(this.repo, this.worktree);
    if (notes.read().builtOn !== head) notes.add({ builtOn: head });
  }

  async hasUnpublished(): Promise<boolean> {
    const [{ head }, remote] = await Promise.all([this.checkout(), this.remote()]);
    // What was on the remote once, and somebody has taken off it, is not waiting to be pushed.
    const published = remote.head ? [remote.base, remote.head, this.builtOn() ?? remote.head] : [remote.base];
    if (!head || published.includes(head)) return false;
    return (await this.history.commits(head, published)).length > 0;
  }

  forgetCheckout(): void {
    this.#checkout = undefined;
  }

  forgetRemote(): void {
    this.#heads = undefined;
    this.#reported = undefined;
  }

  /** Lets the watcher's listing answer for the remote during `decide`, if it has this head. Whatever follows asks anew. */
  async recalling<T>(reportedHead: string, decide: () => Promise<T>): Promise<T> {
    this.#reported = reportedHead;
    return decide().finally(() => this.forgetRemote());
  }

  /** Asks ahead, while GitHub is being read. Whoever needs an answer meets its failure. */
  async prefetch(): Promise<void> {
    this.forgetCheckout();
    this.forgetRemote();
    await Promise.allSettled([this.checkout(), this.remote()]);
  }

  async #readHeads(): Promise<Heads> {
    const { branches, baseBranch, slug } = this.repo;
    const recalled = this.#reported && (await branches.recall(this.branch, this.#reported));
    const { base, head } = recalled || (await branches.read(this.branch));
    if (!base) throw new GitError(`${slug} has no branch "${baseBranch}". Set the base branch to one that it has.`);
    return { base, head };
  }
}
