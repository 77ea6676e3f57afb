import type { AnalyticsFilter } from '../answers.ts';

const HOUR = 3600;
const DAY = 24 * HOUR;
const WEEK = 7 * DAY;
/** 1970 began on a Thursday. */
const SINCE_MONDAY = 3 * DAY;

/** Divides a period into the viewer's hours, days or weeks. */
export class Clock {
  readonly step: number;
  readonly times: readonly number[];
  readonly #shift: number;
  readonly #start: number;

  /** An open end of the filter is closed by the records, or by the present. */
  constructor({ from, to, zone = 0 }: AnalyticsFilter, records: { earliest: number; latest: number }, now: number) {
    const last = to === undefined ? Math.max(now, records.latest) : to - 1;
    const first = from ?? Math.min(records.earliest, last);
    this.step = last - first <= 3 * DAY ? HOUR : last - first <= 200 * DAY ? DAY : WEEK;
    this.#shift = zone + SINCE_MONDAY;
    this.#start = first - ((first + this.#shift) % this.step);
    this.times = Array.from({ length: this.barOf(last) + 1 }, (_, bar) => this.#start + bar * this.step);
  }

  barOf(time: number): number {
    return Math.floor((time - this.#start) / this.step);
  }

  hourOfWeek(time: number): number {
    return Math.floor((time + this.#shift) / HOUR) % (WEEK / HOUR);
  }

  zeros(): number[] {
    return this.times.map(() => 0);
  }
}
