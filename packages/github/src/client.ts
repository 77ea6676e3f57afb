import { composePaginateRest } from '@octokit/plugin-paginate-rest';
import { LRUCache } from 'lru-cache';
import * as v from 'valibot';
import { downloadTail } from './download.ts';
import { GitHubError } from './errors.ts';
import { account, type Account } from './models.ts';
import { Transport, type Request, type TransportOptions } from './transport.ts';

export const PAGE_SIZE = 100;
const CACHE_CHARACTERS = 32_000_000;

type Schema<T> = v.GenericSchema<unknown, T>;

interface Page<T> {
  readonly data: T;
  readonly etag?: string;
  readonly link?: string;
}

/** Validated requests for one credential. Every GET is revalidated with its ETag, so an unchanged one is free. */
export class GitHubClient {
  readonly #transport: Transport;
  readonly #cache = new LRUCache<string, Page<unknown>>({
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: (page, url) => url.length + JSON.stringify(page).length,
  });
  #viewer?: Promise<Account>;

  constructor(options: TransportOptions) {
    this.#transport = new Transport(options);
  }

  serverNow(): number {
    return this.#transport.serverNow();
  }

  /** The account behind the token. Repositories that share the token share the request. */
  viewer(): Promise<Account> {
    this.#viewer ??= this.get('/user', account).catch((error: unknown) => {
      this.#viewer = undefined;
      throw error;
    });
    return this.#viewer;
  }

  async get<T>(path: string, schema: Schema<T>): Promise<T> {
    return (await this.#read(path, schema)).data;
  }

  /** `key` names the member that holds the rows, for lists that come wrapped in an object. */
  async list<T>(path: string, row: Schema<T>, key?: string): Promise<T[]> {
    const rows: T[] = [];
    for await (const page of this.pages(path, row, key)) rows.push(...page);
    return rows;
  }

  async *pages<T>(path: string, row: Schema<T>, key?: string): AsyncGenerator<T[]> {
    const { octokit } = this.#transport;
    const unwrap = v.transform((data: unknown) => (key ? (data as Record<string, unknown> | null)?.[key] : data));
    const rows = v.pipe(v.unknown(), unwrap, v.array(row));
    const readPage = async ({ url }: { url: string }): Promise<object> => {
      const { data, link } = await this.#read(url, rows, probePast);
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
    const { etag } = reply.headers;
    if (readableAt && etag) this.#cache.set(readableAt(data), { data, etag: String(etag) });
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
    const page = { data, etag: reply.headers['etag']?.toString(), link: reply.headers['link']?.toString() };
    this.#cache.set(url, page);
    return page;
  }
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
