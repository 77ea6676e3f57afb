import type { Clone } from '@org/git-worktrees';
import type { GitView } from '@org/registry';

export type Heads = Awaited<ReturnType<GitView['remote']>>;

/** The remote's branches as this host last saw them. One listing serves the watcher and every issue at rest. */
export class RemoteBranches {
  #tips?: Map<string, string>;
  /** Commits of those tips that the clone is known to have. */
  #atHand = new Set<string>();

  constructor(
    private readonly clone: Clone,
    private readonly baseBranch: string,
  ) {}

  get base(): string | undefined {
    return this.#tips?.get(this.baseBranch);
  }

  /** Asks the remote. Gives the base's tip, and the issues whose branches somebody else has moved. */
  async list(): Promise<{ readonly base?: string; readonly moved: readonly number[] }> {
    const { clone, baseBranch } = this;
    const before = this.#tips;
    // After a failure nothing is recalled, so that each issue meets the outage itself, and says so if it lasts.
    const tips = await clone.remote.heads([baseBranch, 'orchestrator/*']).catch((error: unknown) => {
      this.#tips = undefined;
      throw error;
    });
    let base = tips.get(baseBranch);
    const isAtHand =
      this.#atHand.has(base ?? '') || (await clone.history.resolve(clone.trackingRef(baseBranch))) === base;
    if (!isAtHand) base = (await clone.remoteHeads([baseBranch])).get(baseBranch);
    this.#tips = base ? tips.set(baseBranch, base) : undefined;
    this.#atHand = new Set([...tips.values()].filter((sha) => sha === base || this.#atHand.has(sha)));

    const moved = before
      ? [...before.keys(), ...tips.keys()].filter((name) => before.get(name) !== tips.get(name))
      : [];
    return { base, moved: moved.flatMap((name) => Number(/\/issue-(\d+)$/.exec(name)?.[1]) || []) };
  }

  /** Asks the remote about one branch and the base, and fetches what is missing. */
  async read(branch: string): Promise<Partial<Heads>> {
    const heads = await this.clone.remoteHeads([this.baseBranch, branch]);
    for (const name of [this.baseBranch, branch]) this.note(name, heads.get(name));
    return { base: heads.get(this.baseBranch), head: heads.get(branch) };
  }

  note(branch: string, sha: string | undefined): void {
    if (!this.#tips) return;
    if (sha) this.#tips.set(branch, sha);
    else this.#tips.delete(branch);
    if (sha) this.#atHand.add(sha);
  }

  /** What was last seen, if GitHub's API says the same of the branch. */
  async recall(branch: string, reportedHead: string): Promise<Heads | undefined> {
    const [base, head] = [this.base, this.#tips?.get(branch)];
    if (!base || head !== reportedHead) return undefined;
    if (!this.#atHand.has(head) && !(await this.clone.history.resolve(head))) return undefined;
    this.#atHand.add(head);
    return { base, head };
  }
}
