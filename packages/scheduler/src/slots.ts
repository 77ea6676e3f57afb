import { nameOf, type IssueKey, type Need } from './scheduler.ts';

export interface Limits {
  readonly global: number;
  perRepository(repo: string): number;
}

/** A slot that an issue is using, or that is set aside for it. */
export interface Slot extends IssueKey {
  readonly host: string;
}

/** Plain data, so that a fleet can keep it in Temporal. The queue is in the order of its keys. */
export interface SlotBook {
  readonly held: Record<string, Slot>;
  readonly waiting: Record<string, IssueKey & Need>;
}

/** Counts running agents and commands: `global` on each host, and `perRepository` over all hosts. */
export class Slots {
  constructor(
    private readonly limitsOf: (host: string) => Limits,
    private readonly book: SlotBook = { held: {}, waiting: {} },
  ) {}

  /** An issue that gets none joins the queue. */
  take(key: IssueKey, host: string, need: Need = { isStart: false }): boolean {
    if (this.hostOf(key) !== undefined) return this.hostOf(key) === host;
    const isFree = this.#hasRoom(key.repo, host);
    if (isFree) this.hold(key, host);
    else this.enqueue(key, need);
    return isFree;
  }

  /** Counts a slot whatever the limits say. */
  hold({ repo, issue }: IssueKey, host: string): void {
    this.release({ repo, issue });
    this.book.held[nameOf({ repo, issue })] = { repo, issue, host };
  }

  enqueue({ repo, issue }: IssueKey, { isStart }: Need): void {
    this.book.waiting[nameOf({ repo, issue })] = { repo, issue, isStart };
  }

  /** Gives up the issue's slot, or its place in the queue. */
  release(key: IssueKey): void {
    delete this.book.held[nameOf(key)];
    delete this.book.waiting[nameOf(key)];
  }

  hostOf(key: IssueKey): string | undefined {
    return this.book.held[nameOf(key)]?.host;
  }

  heldOn(host: string): Slot[] {
    return Object.values(this.book.held).filter((slot) => slot.host === host);
  }

  isWaiting(key: IssueKey): boolean {
    return nameOf(key) in this.book.waiting;
  }

  /** Sets every free slot aside for a waiting issue, on the first of its hosts that has room, and gives those issues. */
  handOut(hostsFor: (key: IssueKey) => readonly string[]): IssueKey[] {
    const served: IssueKey[] = [];
    for (let next; (next = this.#nextInLine(hostsFor));) {
      this.hold(next, next.host);
      this.#sendToBack(next.repo);
      served.push({ repo: next.repo, issue: next.issue });
    }
    return served;
  }

  #sendToBack(repo: string): void {
    for (const key of Object.values(this.book.waiting).filter((other) => other.repo === repo)) {
      this.release(key);
      this.enqueue(key, key);
    }
  }

  /** Finishing goes before starting. Among equals, repositories take turns, each with its oldest issue first. */
  #nextInLine(hostsFor: (key: IssueKey) => readonly string[]): Slot | undefined {
    const placed = Object.values(this.book.waiting).flatMap((key) => {
      const host = hostsFor(key).find((one) => this.#hasRoom(key.repo, one));
      return host === undefined ? [] : [{ ...key, host }];
    });
    const finishing = placed.filter(({ isStart }) => !isStart);
    const equals = finishing.length > 0 ? finishing : placed;
    return equals.filter((key) => key.repo === equals[0]?.repo).toSorted((a, b) => a.issue - b.issue)[0];
  }

  #hasRoom(repo: string, host: string): boolean {
    const limits = this.limitsOf(host);
    const inRepo = Object.values(this.book.held).filter((slot) => slot.repo === repo).length;
    return this.heldOn(host).length < limits.global && inRepo < limits.perRepository(repo);
  }
}
