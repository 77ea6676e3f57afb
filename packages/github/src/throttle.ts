import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { GitHubError } from './errors.ts';

const WRITE_SPACING_MS = 1000;
const CREATIONS_PER_HOUR = 500;
const HOUR_MS = 3_600_000;
const UNPACED_CONCURRENCY = 16;
const FIRST_BLIND_PAUSE_MS = 60_000;

export type Headers = Readonly<Record<string, string | number | undefined>>;

/** Keeps one credential inside GitHub's limits. A limit reply pauses every request that shares it. */
export class Throttle {
  readonly #requests: LimitFunction;
  readonly #writes = pLimit(1);
  #creations: number[] = [];
  #lastWrite = 0;
  #pausedUntil = 0;
  #blindPauses = 0;

  constructor(
    private readonly paced: boolean,
    private readonly onPause: (until: number) => void,
  ) {
    this.#requests = pLimit(paced ? 1 : UNPACED_CONCURRENCY);
  }

  /** Throws while paused and does not wait, since whatever a write was decided on is stale after a long pause. */
  run<T>(method: string, send: () => Promise<T>): Promise<T> {
    const admit = (): Promise<T> =>
      this.#requests(() => (Date.now() < this.#pausedUntil ? Promise.reject(limited(this.#pausedUntil)) : send()));
    if (!this.paced || method === 'GET') return admit();
    return this.#writes(async () => {
      if (method === 'POST') this.#countCreation();
      await sleep(Math.max(0, this.#lastWrite + WRITE_SPACING_MS - Date.now()));
      this.#lastWrite = Date.now();
      return admit();
    });
  }

  /** Looks at each reply, and throws if it is a limit. `serverNow` is the server's clock, which resets are given in. */
  observe(status: number, headers: Headers, message: string, serverNow: number): void {
    const exhausted = String(headers['x-ratelimit-remaining']) === '0';
    const retryAfter = Number(headers['retry-after']);
    const isLimit = status === 429 || (status === 403 && (exhausted || retryAfter >= 0 || /rate limit/i.test(message)));
    if (!isLimit) {
      this.#blindPauses = 0;
      return;
    }
    const untilReset = exhausted ? Number(headers['x-ratelimit-reset']) * 1000 - serverNow : Number.NaN;
    const named = [retryAfter * 1000, untilReset].find(Number.isFinite);
    const alreadyPaused = Date.now() < this.#pausedUntil;
    // Requests that were already in flight met the same limit, so they do not lengthen the back-off.
    if (alreadyPaused && named === undefined) throw limited(this.#pausedUntil);
    const pause = named ?? Math.min(HOUR_MS, FIRST_BLIND_PAUSE_MS * 2 ** this.#blindPauses++);
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + Math.max(pause, 1000));
    if (!alreadyPaused) this.onPause(this.#pausedUntil);
    throw limited(this.#pausedUntil);
  }

  #countCreation(): void {
    this.#creations = this.#creations.filter((at) => at > Date.now() - HOUR_MS);
    const [oldest = 0] = this.#creations;
    if (this.#creations.length >= CREATIONS_PER_HOUR) throw limited(oldest + HOUR_MS);
    this.#creations.push(Date.now());
  }
}

function limited(until: number): GitHubError {
  return new GitHubError('rate_limited', `GitHub's rate limit holds until ${new Date(until).toISOString()}.`, until);
}
