import { composePaginateRest } from '@octokit/plugin-paginate-rest';
import * as v from 'valibot';
import type { Credential } from './credential.ts';
import { DiskCache } from './disk-cache.ts';
import { downloadTail } from './download.ts';
import { MAX_LIST_CHARACTERS, MAX_LIST_PAGES, tooLarge } from './limits.ts';
import { account, type Account } from './models.ts';
import { PageCache, validated, type Page, type Schema } from './page-cache.ts';
import { SharedReads } from './shared-reads.ts';
import { Transport, type Request, type TransportOptions } from './transport.ts';

const PAGE_SIZE = 100;

export interface ClientOptions extends TransportOptions {
  /** Keeps the replies across restarts. Processes and credentials can share it, but agents must not reach it. */
  readonly cacheDirectory?: string;
}

interface ListOptions {
  /** The member that holds the rows, for lists that come wrapped in an object. */
  readonly key?: string;
  readonly maxRows?: number;
}

type IfUnchanged<T> = (page: Page<T>, url: string) => Page<T> | undefined;

/** Validated requests for one credential. Every GET is revalidated with its ETag, so an unchanged one is free. */
export class GitHubClient {
  readonly credential: Credential;
  readonly #transport: Transport;
  readonly #cache: PageCache;
  readonly #reads = new SharedReads<Page<unknown>>();
  #viewer?: Promise<Account>;

  constructor(options: ClientOptions) {
    const { apiUrl, credential, cacheDirectory } = options;
    this.credential = credential;
    this.#transport = new Transport(options);
    const token = credential.lasting?.();
    this.#cache = new PageCache(
      cacheDirectory && token ? new DiskCache(cacheDirectory, `${apiUrl} ${token}`) : undefined,
    );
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

  /** A client must read each path by one schema, since what it keeps in memory is the validated form. */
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
    const { headers, body } = await this.#transport.send({ method: 'GET', url: path, wantsLocation: true });
    return headers['location'] ? downloadTail(new URL(String(headers['location']))) : body;
  }

  /** `readableAt` names where the written thing can be read back, which lets that read be a free one. */
  async write<T>(request: Request, schema: Schema<T>, readableAt?: (written: T) => string): Promise<T> {
    const reply = await this.#transport.send(request);
    const data = validated(schema, reply, request.url);
    if (readableAt && reply.headers['etag']) this.#cache.set(readableAt(data), data, reply);
    return data;
  }

  /** `unchanged` says what a 304 comes to. If it cannot tell, the page is read again in full. */
  #read<T>(url: string, schema: Schema<T>, unchanged: IfUnchanged<T> = (page) => page): Promise<Page<T>> {
    const revalidate = async (cached?: Page<T>): Promise<Page<T>> => {
      const reply = await this.#transport.send({ method: 'GET', url, etag: cached?.etag });
      if (reply.status === 304 && cached) return unchanged(cached, url) ?? revalidate();
      return this.#cache.set(url, validated(schema, reply, url), reply);
    };
    return this.#reads.read(url, () => revalidate(this.#cache.get(url, schema))) as Promise<Page<T>>;
  }
}

/** An unchanged page says nothing of later ones, so a full page that used to be the last may not be any more. */
function probePast<T>(page: Page<T[]>, url: string): Page<T[]> | undefined {
  if (page.data.length < PAGE_SIZE || page.link?.includes('rel="next"')) return page;
  const [path, query] = url.split('?');
  const parameters = new URLSearchParams(query);
  // A cursor overrules the page number, and only GitHub can make the next one.
  if (parameters.has('after')) return undefined;
  parameters.set('page', String(Number(parameters.get('page') ?? 1) + 1));
  return { ...page, link: `<${path}?${parameters.toString()}>; rel="next"` };
}

function withQuery(path: string, query: string): string {
  return `${path}${path.includes('?') ? '&' : '?'}${query}`;
}
