import { nameOf, type IssueKey } from './scheduler.ts';

export interface Limits {
  readonly global: number;
  perRepository(repo: string): number;
}

/** Counts running agents and commands, and hands each freed slot to a waiting issue. */
export class Slots {
  readonly #held = new Map<string, IssueKey>();
  readonly #waiting = new Map<string, IssueKey>();

  constructor(
    private readonly limits: Limits,
    private readonly onGranted: (key: IssueKey) => void,
  ) {}

  take(key: IssueKey): boolean {
    const name = nameOf(key);
    if (this.#held.has(name)) return true;
    const free = this.#hasRoom(key.repo);
    (free ? this.#held : this.#waiting).set(name, key);
    if (free) this.#waiting.delete(name);
    return free;
  }

  /** Gives up the issue's slot, or its place in the queue. */
  release(key: IssueKey): void {
    this.#waiting.delete(nameOf(key));
    if (!this.#held.delete(nameOf(key))) return;
    const next = this.#nextInLine();
    if (!next || !this.take(next)) return;
    this.#sendToBack(next.repo);
    this.onGranted(next);
  }

  #sendToBack(repo: string): void {
    for (const key of [...this.#waiting.values()].filter((other) => other.repo === repo)) {
      this.#waiting.delete(nameOf(key));
      this.#waiting.set(nameOf(key), key);
    }
  }

  /** Repositories take turns. Within one, the oldest issue goes first, and so finishes first. */
  #nextInLine(): IssueKey | undefined {
    const waiting = [...this.#waiting.values()];
    const repo = waiting.find((key) => this.#hasRoom(key.repo))?.repo;
    return waiting.filter((key) => key.repo === repo).toSorted((a, b) => a.issue - b.issue)[0];
  }

  #hasRoom(repo: string): boolean {
    const inRepo = [...this.#held.values()].filter((key) => key.repo === repo).length;
    return this.#held.size < this.limits.global && inRepo < this.limits.perRepository(repo);
  }
}
