import type { Need, Turn } from '@org/scheduler';

/** Longer than the writes between two jobs take when they are paced. */
const KEPT_FOR_MS = 15_000;

/**
 * A pass's hold on a slot. It outlasts a job by a few seconds, so that an issue's next job goes before another issue's
 * first, and needs no new place in the queue and no new reading. In a fleet each job asks anew, since a host may be draining.
 */
export class Slot {
  #timer?: NodeJS.Timeout;

  constructor(private readonly turn: Turn) {}

  async take(need: Need): Promise<boolean> {
    this.leaveToScheduler();
    return this.turn.takeSlot(need);
  }

  releaseSoon(): void {
    if (this.turn.fleet) this.turn.releaseSlot();
    else this.#timer = setTimeout(() => this.turn.releaseSlot(), KEPT_FOR_MS);
  }

  /** The scheduler frees the slot when the pass ends. */
  leaveToScheduler(): void {
    clearTimeout(this.#timer);
  }
}
