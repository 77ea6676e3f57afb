import pLimit, { type LimitFunction } from 'p-limit';
import { GitHubError } from './errors.ts';
import { Pace } from './pace.ts';

const CREATIONS_PER_HOUR = 500;
const HOUR_MS = 3_600_000;
/** A minute over the hour, since GitHub counts a request a little later than we do. */
const CREATION_WINDOW_MS = HOUR_MS + 60_000;
const UNPACED_CONCURRENCY = 16;
const FIRST_BLIND_PAUSE_MS = 60_000;

export type Headers = Readonly<Record<string, string | number | undefined>>;

/** Keeps one credential inside GitHub's limits. A limit reply pauses every request that shares it. */
export class Throttle {
  readonly #requests: LimitFunction;
  /** Two queues, so that a write never waits behind more than one read. */
  readonly #reads = pLimit(1);
  readonly #writes = pLimit(1);
  readonly #pace = new Pace();
  #creations: number[] = [];
  #creationsAnnouncedAt = 0;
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
    if (!this.paced) {
      return this.#requests(() => {
        this.#assertOpen();
        return send();
      });
    }
    const isWrite = method !== 'GET';
    return (isWrite ? this.#writes : this.#reads)(async () => {
      if (isWrite) await this.#pace.afterLastWrite();
      return this.#requests(async () => {
        this.#assertOpen();
        if (method === 'POST') this.#countCreation();
        await this.#pace.spend(isWrite);
        return send();
      });
    });
  }

  /** Looks at each reply, and throws if it is a limit. `serverNow` is the server's clock, which resets are given in. */
  observe(status: number, headers: Headers, message: string, serverNow: number): void {
    const exhausted = String(headers['x-ratelimit-remaining']) === '0';
    const retryAfter = Number(headers['retry-after']);
    const isLimit = status === 429 || (status === 403 && (exhausted || retryAfter >= 0 || /rate limit/i.test(message)));
    const untilReset = exhausted ? Number(headers['x-ratelimit-reset']) * 1000 - serverNow : Number.NaN;
    if (!isLimit) {
      this.#blindPauses = 0;
      // The next request would be refused, and GitHub may ban an account that keeps being refused.
      if (this.paced && untilReset > 0) this.#pause(untilReset);
      return;
    }
    const named = [retryAfter * 1000, untilReset].find(Number.isFinite);
    // Requests that were already in flight met the same limit, so they do not lengthen the back-off.
    if (named === undefined) this.#assertOpen();
    this.#pause(named ?? Math.min(HOUR_MS, FIRST_BLIND_PAUSE_MS * 2 ** this.#blindPauses++));
    throw limited(this.#pausedUntil);
  }

  #assertOpen(): void {
    if (Date.now() < this.#pausedUntil) throw limited(this.#pausedUntil);
  }

  #pause(milliseconds: number): void {
    const isNews = Date.now() >= this.#pausedUntil;
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + Math.max(milliseconds, 1000));
    if (isNews) this.onPause(this.#pausedUntil);
  }

  /** Reads go on. At the limit, room comes back a request at a time, so it is announced only once an hour. */
  #countCreation(): void {
    const hourAgo = Date.now() - CREATION_WINDOW_MS;
    this.#creations = this.#creations.filter((at) => at > hourAgo);
    if (this.#creations.length < CREATIONS_PER_HOUR) return void this.#creations.push(Date.now());
    const until = (this.#creations[0] ?? 0) + CREATION_WINDOW_MS;
    if (this.#creationsAnnouncedAt <= hourAgo) {
      this.#creationsAnnouncedAt = Date.now();
      this.onPause(until);
    }
    throw limited(until);
  }
}

function limited(until: number): GitHubError {
  return new GitHubError('rate_limited', `GitHub's rate limit holds until ${new Date(until).toISOString()}.`, until);
}
