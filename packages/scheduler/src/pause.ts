import type { Outcome } from './scheduler.ts';

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5 * 60_000;
const LONGEST_TIMER_MS = 24 * 3_600_000;
/** A retry due within this time counts as work in hand. */
const IMMINENT_MS = 10_000;

/** The time between one pass of an issue and its next. */
export interface Pause {
  /** Absent if only a hint or a slot ends it. */
  readonly delayMs?: number;
  readonly isImminent: boolean;
  /** Retries in a row without progress, this one included. */
  readonly retries: number;
}

export function pauseAfter(outcome: Outcome, retriesSoFar: number): Pause {
  if (outcome.kind !== 'retry') {
    const until = outcome.kind === 'rest' ? outcome.until : undefined;
    return { delayMs: until === undefined ? undefined : timerFor(until - Date.now()), isImminent: false, retries: 0 };
  }
  const retries = outcome.progressed ? 0 : retriesSoFar;
  const backoff = Math.min(FIRST_RETRY_MS * 2 ** retries, LONGEST_RETRY_MS);
  const delay = Math.max(backoff, (outcome.notBefore ?? 0) - Date.now());
  return { delayMs: timerFor(delay), isImminent: delay <= IMMINENT_MS, retries: retries + 1 };
}

function timerFor(delay: number): number {
  return Math.min(Math.max(delay + 1, 1), LONGEST_TIMER_MS);
}
