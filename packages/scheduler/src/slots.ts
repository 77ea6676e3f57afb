import { nameOf, type IssueKey, type Need } from './scheduler.ts';

export interface Limits {
  readonly global: number;
  perRepository(repo: string): number;
}

/** Counts running agents and commands, and hands each freed slot to a waiting issue. */
export class Slots {
  readonly #held = new Map<string, IssueKey>();
  readonly #waiting = new Map<string, IssueKey & Need>();

  constructor(
    private readonly limits: Limits,
    private readonly onGranted: (key: IssueKey) => void,
  ) {}

  take(key: IssueKey, need: Need = { isStart: false }): boolean {
    const name = nameOf(key);
    if (this.#held.has(name)) return true;
    const free = this.#hasRoom(key.repo);
    if (free) {
      this.#held.set(name, key);
      this.#waiting.delete(name);
    } else this.#waiting.set(name, { ...key, ...need });
    return free;
  }

  /** Gives up the issue's slot, or its place in the queue. */
  release(key: IssueKey): void {
    this.#waiting.delete(nameOf(key));
    if (!this.#held.delete(nameOf(key))) return;
    const next = this.#nextInLine();
    if (!next || !this.take(next)) return;
    this.#sendToBack(next.repo);
    this.onGranted({ repo: next.repo, issue: next.issue });
  }

  #sendToBack(repo: string): void {
    for (const key of [...this.#waiting.values()].filter((other) => other.repo === repo)) {
      this.#waiting.delete(nameOf(key));
      this.#waiting.set(nameOf(key), key);
    }
  }

  /** Finishing goes before starting. Among equals, repositories take turns, each with its oldest issue first. */
  #nextInLine(): IssueKey | undefined {
    const waiting = [...this.#waiting.values()].filter((key) => this.#hasRoom(key.repo));
    const finishing = waiting.filter(({ isStart }) => !isStart);
    const equals = finishing.length > 0 ? finishing : waiting;
    return equals.filter((key) => key.repo === equals[0]?.repo).toSorted((a, b) => a.issue - b.issue)[0];
  }

  #hasRoom(repo: string): boolean {
    const inRepo = [...this.#held.values()].filter((key) => key.repo === repo).length;
    return this.#held.size < this.limits.global && inRepo < this.limits.perRepository(repo);
  }
}
