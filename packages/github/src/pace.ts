const READ_POINTS = 1;
const WRITE_POINTS = 5;
/** GitHub allows 900 points a minute. A minute at this rate, with a whole burst on top, comes to 870. */
const MS_PER_POINT = 60_000 / 720;
const BURST_POINTS = 150;
const WRITE_SPACING_MS = 1000;

/** The spacing of requests that GitHub's secondary limits ask for. Callers take their turns one at a time. */
export class Pace {
  /** When the points spent so far will have been earned. */
  #paidUpAt = -Infinity;
  #lastWrite = -Infinity;

  /** Apart from `spend`, so that reads can go on meanwhile. */
  afterLastWrite(): Promise<void> {
    return sleepUntil(this.#lastWrite + WRITE_SPACING_MS);
  }

  async spend(isWrite: boolean): Promise<void> {
    const cost = (isWrite ? WRITE_POINTS : READ_POINTS) * MS_PER_POINT;
    this.#paidUpAt = Math.max(this.#paidUpAt, performance.now() - BURST_POINTS * MS_PER_POINT) + cost;
    await sleepUntil(this.#paidUpAt);
    if (isWrite) this.#lastWrite = performance.now();
  }
}

async function sleepUntil(time: number): Promise<void> {
  const delay = Math.ceil(time - performance.now());
  if (delay > 0) await new Promise((resolve) => setTimeout(resolve, delay));
}
