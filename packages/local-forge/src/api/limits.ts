import type { Conditions, Limit } from '../conditions.ts';

export interface Admission {
  readonly refusal?: { readonly status: number; readonly message: string };
  /** Charges the primary limit for a reply, and gives the headers that go with it. */
  settle(status: number): Record<string, string>;
}

interface Window {
  readonly startedAt: number;
  used: number;
}

/** GitHub's two rate limits, as fixed windows that each start with a user's first request. */
export class Limits {
  readonly #windows = new Map<string, Window>();

  admit(login: string, { rateLimit, secondaryLimit }: Conditions): Admission {
    if (secondaryLimit) {
      const window = this.#window(`secondary ${login}`, secondaryLimit);
      if (++window.used > secondaryLimit.limit) {
        const seconds = Math.ceil((window.startedAt + secondaryLimit.windowMs - Date.now()) / 1000);
        const refusal = { status: 429, message: 'You have exceeded a secondary rate limit.' };
        return { refusal, settle: () => ({ 'retry-after': String(seconds) }) };
      }
    }
    if (!rateLimit) return { settle: () => ({}) };

    const window = this.#window(`primary ${login}`, rateLimit);
    if (window.used >= rateLimit.limit) {
      const refusal = { status: 403, message: `API rate limit exceeded for ${login}.` };
      return { refusal, settle: () => headersOf(window, rateLimit) };
    }
    // Charged at once and refunded, so that concurrent requests cannot overspend.
    window.used++;
    return {
      settle(status) {
        if (status === 304) window.used--;
        return headersOf(window, rateLimit);
      },
    };
  }

  #window(key: string, { windowMs }: Limit): Window {
    const last = this.#windows.get(key);
    const window = last && Date.now() < last.startedAt + windowMs ? last : { startedAt: Date.now(), used: 0 };
    this.#windows.set(key, window);
    return window;
  }
}

function headersOf({ startedAt, used }: Window, { limit, windowMs }: Limit): Record<string, string> {
  return {
    'x-ratelimit-limit': String(limit),
    'x-ratelimit-remaining': String(Math.max(0, limit - used)),
    'x-ratelimit-used': String(used),
    'x-ratelimit-reset': String(Math.ceil((startedAt + windowMs) / 1000)),
    'x-ratelimit-resource': 'core',
  };
}
