import { composePaginateRest } from '@octokit/plugin-paginate-rest';
import { LRUCache } from 'lru-cache';
import * as v from 'valibot';
import type { Credential } from './credential.ts';
import { downloadTail } from './download.ts';
import { GitHubError } from './errors.ts';
import { MAX_LIST_CHARACTERS, MAX_LIST_PAGES, tooLarge } from './limits.ts';
import { account, type Account } from './models.ts';
import { Transport, type Reply, type Request, type TransportOptions } from './transport.ts';

export const PAGE_SIZE = 100;
const CACHE_CHARACTERS = 32_000_000;

type Schema<T> = v.GenericSchema<unknown, T>;

interface Page<T> {
  readonly data: T;
  /** The length of `data` as JSON. */
  readonly size: number;
  /** A new token voids it, which costs one full reply and needs no care here. */
  readonly etag?: string;
  readonly link?: string;
}

interface ListOptions {
  /** The member that holds the rows, for lists that come wrapped in an object. */
  readonly key?: string;
  readonly maxRows?: number;
}

/** Validated requests for one credential. Every GET is revalidated with its ETag, so an unchanged one is free. */
export class GitHubClient {
  readonly credential: Credential;
  readonly #transport: Transport;
  readonly #cache = new LRUCache<string, Page<unknown>>({
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: (page, url) => url.length + page.size,
  });
  #viewer?: Promise<Account>;

  constructor(options: TransportOptions) {
    this.credential = options.credential;
    this.#transport = new Transport(options);
  }

  serverNow(): number {
    return this.#transport.serverNow();
  }

  /** The account behind the token. Repositories that share the token share the request. */
  viewer(): Promise<Account> {
    this.#viewer ??= (this.credential.account?.() ?? this.get('/user', account)).catch((error: unknown) => {
      this.#viewer = undefined;
      throw error;
    });
    return this.#viewer;
  }

  async get<T>(path: string, schema: Schema<T>): Promise<T> {
    return (await this.#read(path, schema)).data;
  }

  async list<T>(path: string, row: Schema<T>, options?: ListOptions): Promise<T[]> {
    const pages: T[][] = [];
    for await (const page of this.pages(path, row, options)) pages.push(page);
    return pages.flat();
  }

  /** Fails as `too_large` at the page that passes a limit, and reads no further. */
  async *pages<T>(path: string, row: Schema<T>, { key, maxRows = Infinity }: ListOptions = {}): AsyncGenerator<T[]> {
    const { octokit } = this.#transport;
    const unwrap = v.transform((data: unknown) => (key ? (data as Record<string, unknown> | null)?.[key] : data));
    const rows = v.pipe(v.unknown(), unwrap, v.array(row));
    const read = { pages: 0, rows: 0, characters: 0 };
    const readPage = async ({ url }: { url: string }): Promise<object> => {
      const { data, size, link } = await this.#read(url, rows, probePast);
      const what = `The list at ${path}`;
      if ((read.rows += data.length) > maxRows) throw tooLarge(what, `${maxRows} rows`);
      if ((read.characters += size) > MAX_LIST_CHARACTERS) throw tooLarge(what, `${MAX_LIST_CHARACTERS} characters`);
      if (++read.pages > MAX_LIST_PAGES) throw tooLarge(what, `${MAX_LIST_PAGES} pages`);
      return { data, headers: { link } };
    };
    const route = Object.assign(readPage, { endpoint: () => ({ url: withQuery(path, `per_page=${PAGE_SIZE}`) }) });
    for await (const { data } of composePaginateRest.iterator(octokit, route as never)) yield data as T[];
  }

  /** The end of a text that the API hands out through a short-lived link. */
  async downloadTail(path: string): Promise<string> {
    const { headers, data } = await this.#transport.send({ method: 'GET', url: path, wantsLocation: true });
    return headers['location'] ? downloadTail(new URL(String(headers['location']))) : String(data);
  }

  /** `readableAt` names where the written thing can be read back, which lets that read be a free one. */
  async write<T>(request: Request, schema: Schema<T>, readableAt?: (written: T) => string): Promise<T> {
    const reply = await this.#transport.send(request);
    const data = validated(schema, reply.data, request.url);
    if (readableAt && reply.headers['etag']) this.#cache.set(readableAt(data), pageOf(data, reply.headers));
    return data;
  }

  async #read<T>(
    url: string,
    schema: Schema<T>,
    unchanged?: (page: Page<T>, url: string) => Page<T>,
  ): Promise<Page<T>> {
    const cached = this.#cache.get(url) as Page<T> | undefined;
    const reply = await this.#transport.send({ method: 'GET', url, etag: cached?.etag });
    if (reply.status === 304 && cached) return unchanged?.(cached, url) ?? cached;

    // Validated first: a body that was cut short still comes with its ETag.
    const data = validated(schema, reply.data, url);
    const page = pageOf(data, reply.headers);
    this.#cache.set(url, page);
    return page;
  }
}

function pageOf<T>(data: T, { etag, link }: Reply['headers']): Page<T> {
  return { data, size: JSON.stringify(data).length, etag: etag?.toString(), link: link?.toString() };
}

/** An unchanged page says nothing of later ones, so a full page that used to be the last may not be any more. */
function probePast<T>(page: Page<T[]>, url: string): Page<T[]> {
  if (page.data.length < PAGE_SIZE || page.link?.includes('rel="next"')) return page;
  const [path, query] = url.split('?');
  const parameters = new URLSearchParams(query);
  parameters.set('page', String(Number(parameters.get('page') ?? 1) + 1));
  return { ...page, link: `<${path}?${parameters.toString()}>; rel="next"` };
}

function withQuery(path: string, query: string): string {
  return `${path}${path.includes('?') ? '&' : '?'}${query}`;
}

function validated<T>(schema: Schema<T>, data: unknown, url: string): T {
  const result = v.safeParse(schema, data);
  if (result.success) return result.output;
  const place = v.getDotPath(result.issues[0]) ?? 'its body';
  throw new GitHubError('unreachable', `The reply for ${url} is cut short or not GitHub's (see ${place}).`);
}
