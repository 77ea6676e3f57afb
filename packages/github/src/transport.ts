import { Octokit } from '@octokit/core';
import type { Credential } from './credential.ts';
import { GitHubError } from './errors.ts';
import { leanFetch } from './http.ts';
import { Moves } from './moves.ts';
import { API_VERSION, errorOf, messageOf } from './refusals.ts';
import { Throttle, type Headers } from './throttle.ts';
import { unchecked, writeCheck, type WriteCheck } from './write-check.ts';

const MAX_REDIRECTS = 3;

export interface TransportOptions {
  readonly apiUrl: string;
  readonly credential: Credential;
  readonly paced: boolean;
  readonly onPause: (until: number) => void;
}

export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  /** Unparsed, and empty unless the request succeeded. */
  readonly body: string;
  /** What GitHub says of a failure. */
  readonly message: string;
}

interface OctokitReply extends Pick<Reply, 'status' | 'headers'> {
  readonly data: unknown;
}

export interface Request {
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Absolute, or a path under the API's root. */
  readonly url: string;
  readonly body?: object;
  readonly etag?: string;
  /** Takes a redirect for the answer, where it would otherwise be followed. */
  readonly wantsLocation?: boolean;
}

/** Sends each request once. Only a caller that has looked for a write's result may repeat it. */
export class Transport {
  readonly octokit: Octokit;
  readonly #throttle: Throttle;
  readonly #origin: string;
  readonly #moves = new Moves();
  #clockOffset = 0;

  constructor(private readonly options: TransportOptions) {
    this.octokit = new Octokit({ baseUrl: options.apiUrl, userAgent: 'orchestrator' });
    this.#throttle = new Throttle(options.paced, options.onPause);
    this.#origin = new URL(options.apiUrl).origin;
  }

  /** The time by the server's clock, up to a second behind it. */
  serverNow(): number {
    return Date.now() + this.#clockOffset;
  }

  /** Resolves with a 2xx or 304 reply, and throws a `GitHubError` for anything else. */
  async send(request: Request, redirects = 0): Promise<Reply> {
    const url = this.#moves.apply(
      new URL(request.url.startsWith('/') ? this.options.apiUrl + request.url : request.url),
    );
    if (url.origin !== this.#origin) throw new GitHubError('refused', `GitHub pointed to another host, ${url.host}.`);

    const check = request.method === 'GET' ? undefined : writeCheck();
    const reply = await this.#throttle.run(request.method, () => this.#authenticated(request, url, check));
    if (reply.status < 300 || reply.status === 304 || (request.wantsLocation && reply.status === 302)) return reply;

    // With the same method, since a POST that is repeated as a GET would pass for a success.
    const { location } = reply.headers;
    if (reply.status < 400 && location !== undefined && redirects < MAX_REDIRECTS) {
      const target = new URL(String(location), url);
      this.#moves.learn(url, target);
      return this.send({ ...request, url: target.href }, redirects + 1);
    }
    if (reply.status === 401) throw new GitHubError('unauthorized', this.options.credential.ifRejected, undefined, 401);
    throw errorOf(request.method, url.pathname, reply);
  }

  /** A request that got a 401 was not applied, so even a write is safe to send again with a new token. */
  async #authenticated(request: Request, url: URL, check?: WriteCheck): Promise<Reply> {
    const { credential } = this.options;
    const clearedToken = async (): Promise<string> => {
      const token = await unchecked(() => credential.token());
      await check?.();
      return token;
    };
    const token = await clearedToken();
    const reply = await this.#exchange(request, url, token);
    if (reply.status !== 401 || !credential.discard) return reply;
    credential.discard(token);
    return this.#exchange(request, url, await clearedToken());
  }

  async #exchange({ method, body, etag }: Request, url: URL, token: string): Promise<Reply> {
    const reply: OctokitReply = await this.octokit
      .request({
        method,
        url: url.href,
        ...(body && { data: body }),
        headers: {
          authorization: `Bearer ${token}`,
          'x-github-api-version': API_VERSION,
          ...(etag && { 'if-none-match': etag }),
        },
        request: { fetch: leanFetch, parseSuccessResponseBody: false },
      })
      .catch((error: Error & { response?: OctokitReply }) => {
        if (error.response) return error.response;
        if (error.cause instanceof GitHubError) throw error.cause;
        throw new GitHubError(
          'unreachable',
          `${this.#origin} cannot be reached (${error.message || 'no connection'}).`,
        );
      });
    const { status, headers, data } = reply;
    const serverTime = Date.parse(String(headers['date']));
    if (!Number.isNaN(serverTime)) this.#clockOffset = serverTime - Date.now();
    const message = messageOf(data);
    this.#throttle.observe(status, headers, message, this.serverNow());
    return { status, headers, message, body: status < 300 ? String(data) : '' };
  }
}
