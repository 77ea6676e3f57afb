import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';

const LIFETIME_MS = 60_000;

/** Texts at URLs that need no token and last a minute, like those that GitHub redirects to for a job's log. */
export class Downloads {
  readonly #offers = new Map<string, { readonly text: string; readonly expiresAt: number }>();

  readonly routes = new Hono().get('/-/downloads/:key', (context) => {
    this.#expire();
    const offer = this.#offers.get(context.req.param('key'));
    return offer ? context.text(offer.text) : context.text('This link has expired.', 403);
  });

  constructor(private readonly origin: string) {}

  /** Returns the URL. */
  offer(text: string): string {
    this.#expire();
    const key = randomUUID();
    this.#offers.set(key, { text, expiresAt: Date.now() + LIFETIME_MS });
    return `${this.origin}/-/downloads/${key}`;
  }

  #expire(): void {
    for (const [key, { expiresAt }] of this.#offers) if (expiresAt <= Date.now()) this.#offers.delete(key);
  }
}
