import type { Fate, IncomingRequest } from '@org/local-forge';

/** A sum over a window that slides, which is stricter than one that starts anew. */
class Window {
  peak = 0;
  readonly #entries: { readonly at: number; readonly amount: number }[] = [];
  #sum = 0;

  constructor(
    readonly limit: number,
    private readonly lengthMs: number,
  ) {}

  admits(amount: number): boolean {
    const at = Date.now();
    this.#entries.push({ at, amount });
    this.#sum += amount;
    while ((this.#entries[0]?.at ?? at) <= at - this.lengthMs) this.#sum -= this.#entries.shift()?.amount ?? 0;
    this.peak = Math.max(this.peak, this.#sum);
    return this.#sum <= this.limit;
  }
}

/** GitHub's secondary limits as it documents them. The forge's own counts only requests. */
export class SecondaryLimits {
  readonly points = new Window(900, 60_000);
  readonly creationsPerMinute = new Window(80, 60_000);
  readonly creationsPerHour = new Window(500, 3_600_000);

  fateOf({ kind, write, method }: IncomingRequest): Fate | undefined {
    if (kind !== 'api') return undefined;
    const creations = method === 'POST' ? [this.creationsPerMinute, this.creationsPerHour] : [];
    const verdicts = [this.points.admits(write ? 5 : 1), ...creations.map((window) => window.admits(1))];
    if (verdicts.every(Boolean)) return undefined;
    return { status: 403, message: 'You have exceeded a secondary rate limit.', headers: { 'retry-after': '60' } };
  }
}
