import { LRUCache } from 'lru-cache';
import * as v from 'valibot';
import type { DiskCache, SavedReply } from './disk-cache.ts';
import { GitHubError } from './errors.ts';
import type { Reply } from './transport.ts';

const MEMORY_CHARACTERS = 32_000_000;
/** What an entry takes besides its data. Many hold only an empty list. */
const ENTRY_CHARACTERS = 400;

export type Schema<T> = v.GenericSchema<unknown, T>;

export interface Page<T> {
  readonly data: T;
  /** The length of `data` as JSON. */
  readonly size: number;
  /** A new token voids it, which costs one full reply and needs no care here. */
  readonly etag?: string;
  readonly link?: string;
}

/** The last reply for each address. It is never an answer by itself: only a 304 makes it one. */
export class PageCache {
  readonly #memory = new LRUCache<string, Page<unknown>>({
    maxSize: MEMORY_CHARACTERS,
    sizeCalculation: (page) => ENTRY_CHARACTERS + page.size,
  });

  constructor(private readonly disk?: DiskCache) {}

  get<T>(url: string, schema: Schema<T>): Page<T> | undefined {
    const known = this.#memory.get(url) as Page<T> | undefined;
    const saved = known ? undefined : this.disk?.load(url);
    if (!saved) return known;
    const result = v.safeParse(schema, jsonOf(saved.body));
    return result.success ? this.#remember(url, result.output, saved) : undefined;
  }

  /** `data` is the reply once validated: a body that was cut short still comes with its ETag. */
  set<T>(url: string, data: T, { headers, body }: Reply): Page<T> {
    const [etag, link] = [headers['etag']?.toString(), headers['link']?.toString()];
    if (etag) this.disk?.save(url, { etag, link, body });
    return this.#remember(url, data, { etag, link });
  }

  #remember<T>(url: string, data: T, { etag, link }: Partial<SavedReply>): Page<T> {
    const page = { data, size: JSON.stringify(data).length, etag, link };
    this.#memory.set(url, page);
    return page;
  }
}

export function validated<T>(schema: Schema<T>, { body }: Reply, url: string): T {
  const result = v.safeParse(schema, jsonOf(body));
  if (result.success) return result.output;
  const place = v.getDotPath(result.issues[0]) ?? 'its body';
  throw new GitHubError('unreachable', `The reply for ${url} is cut short or not GitHub's (see ${place}).`);
}

/** Text that is not JSON stays text, which the schemas refuse. */
function jsonOf(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return body;
  }
}
