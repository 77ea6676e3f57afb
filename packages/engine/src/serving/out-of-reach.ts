import { failedWith, unlessGone, type GitHubRepository, type IssueRecord } from '@org/github';

export type Reach =
  /** A first 404, which may only be a read that lags. */
  | { readonly kind: 'missing' }
  /** `news` is set the first time only. */
  | { readonly kind: 'gone'; readonly news?: string }
  | { readonly kind: 'locked'; readonly news?: string; readonly open: boolean };

/** The issues that were deleted, transferred or locked. Trying again mends none of these. */
export class OutOfReach {
  readonly #missing = new Map<number, 'once' | 'for good'>();
  /** For each issue, the conversation that is locked: its own or its pull request's. */
  readonly #locked = new Map<number, IssueRecord>();

  constructor(private readonly github: GitHubRepository) {}

  reached(issue: number): void {
    this.#missing.delete(issue);
    this.#locked.delete(issue);
  }

  /** Whether a pass would only be refused again. A close is worth one, since there is work to wind up. */
  async isStillLocked(issue: number): Promise<boolean> {
    const before = this.#locked.get(issue);
    if (!before) return false;
    const now = await this.github.issue(before.number);
    return now.locked && now.open === before.open;
  }

  /** Whether this is why a pass failed. If GitHub cannot say, it is not. */
  async explain(error: unknown, issue: number, pull: number | undefined): Promise<Reach | undefined> {
    if (failedWith(error, 'gone')) return this.#ifGone(issue).catch(() => undefined);
    if (failedWith(error, 'refused') && error.status === 403) return this.#ifLocked(issue, pull).catch(() => undefined);
    return undefined;
  }

  async #ifGone(issue: number): Promise<Reach | undefined> {
    if (await unlessGone(this.github.issue(issue))) return undefined;
    // Throws if it is the whole repository that the token no longer sees, which may be put right.
    await this.github.describe();
    const before = this.#missing.get(issue);
    this.#missing.set(issue, before ? 'for good' : 'once');
    if (!before) return { kind: 'missing' };
    return {
      kind: 'gone',
      news: before === 'once' ? 'The issue was deleted or moved away, and is let go.' : undefined,
    };
  }

  async #ifLocked(issue: number, pull: number | undefined): Promise<Reach | undefined> {
    const records = await Promise.all((pull ? [issue, pull] : [issue]).map((number) => this.github.issue(number)));
    const locked = records.find((record) => record.locked);
    if (!locked) return undefined;
    const isNews = this.#locked.get(issue)?.number !== locked.number;
    this.#locked.set(issue, locked);
    const news = `#${locked.number} is locked, and GitHub refuses our comments there. Work goes on once it is unlocked.`;
    return { kind: 'locked', news: isNews ? news : undefined, open: locked.open };
  }
}
