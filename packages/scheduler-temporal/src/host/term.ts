import type { Batch, Event, Order, Profile } from '../protocol.ts';

const MAX_EVENTS_PER_REPORT = 500;

/** A moment by two clocks: one misses the time that a machine is suspended, and the other can be set back. */
export interface Moment {
  readonly wall: number;
  readonly steady: number;
}

export function now(): Moment {
  return { wall: Date.now(), steady: performance.now() };
}

/** One unbroken membership of the fleet. A claim is good only in the term that granted it, and while its lease runs. */
export class Term {
  /** The events that the coordinator may not have yet. */
  readonly outbox: Event[] = [];
  #confirmed = 0;
  #inFlight = 0;
  #heard = 0;
  #renewedAt?: Moment;
  #isOver = false;

  constructor(
    readonly number: number,
    readonly profile: Profile,
  ) {}

  get hasBegun(): boolean {
    return this.#renewedAt !== undefined;
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  /** Judged by the clocks and not by a timer, which would fire too late in a process that was frozen. */
  get leaseLeftMs(): number {
    if (!this.#renewedAt || this.#isOver) return 0;
    const age = Math.max(Date.now() - this.#renewedAt.wall, performance.now() - this.#renewedAt.steady);
    return Math.max(this.profile.leaseMs - age, 0);
  }

  add(event: Event): void {
    // Hints would pile up through an outage.
    const isRepeat = (other: Event, index: number): boolean =>
      index >= this.#inFlight &&
      other.kind === 'hint' &&
      event.kind === 'hint' &&
      other.key.issue === event.key.issue &&
      other.key.repo === event.key.repo;
    if (!this.outbox.some(isRepeat)) this.outbox.push(event);
  }

  report(): Batch<Event> & { readonly heard: number; readonly profile?: Profile } {
    const items = this.outbox.slice(0, MAX_EVENTS_PER_REPORT);
    this.#inFlight = items.length;
    const profile = this.hasBegun ? undefined : this.profile;
    return { term: this.number, from: this.#confirmed, items, heard: this.#heard, profile };
  }

  /** The lease runs from when the report was sent, which is no later than when the coordinator got it. */
  renew(sentAt: Moment): void {
    this.outbox.splice(0, this.#inFlight);
    this.#confirmed += this.#inFlight;
    this.#inFlight = 0;
    this.#renewedAt = sentAt;
  }

  /** The orders that are new, or `undefined` if some are missing before them. */
  take({ term, from, items }: Batch<Order>): readonly Order[] | undefined {
    if (term !== this.number || !this.hasBegun || from > this.#heard) return undefined;
    const fresh = items.slice(this.#heard - from);
    this.#heard += fresh.length;
    return fresh;
  }

  end(): void {
    this.#isOver = true;
  }
}
