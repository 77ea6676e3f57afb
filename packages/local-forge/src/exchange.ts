import type { App, Installation } from './model/site.ts';

export interface IncomingRequest {
  readonly kind: 'api' | 'git';
  readonly method: string;
  /** Without the query and, for the API, without `/api/v3`. */
  readonly path: string;
  /** Empty, or starting with `?`. */
  readonly query: string;
  readonly login?: string;
  /** For git, true only of the request that carries ref updates. */
  readonly write: boolean;
  /** The JSON of an API write, or the `RefUpdate`s of a push. */
  readonly body?: unknown;
}

export interface LoggedRequest extends IncomingRequest {
  /** A reply that was cut short counts as dropped. */
  readonly status: number | 'dropped';
}

export type Fate =
  /** Not applied; the socket is destroyed. */
  | { readonly drop: 'before' }
  /** Applied; once `meanwhile` is done the socket is destroyed with no reply. */
  | { readonly drop: 'after'; readonly meanwhile?: () => Promise<void> }
  /** Applied; the socket is destroyed after the headers and half the body. */
  | { readonly cut: true }
  /** Answered with this body, and not applied. */
  | { readonly json: unknown }
  /** Answered so, and not applied. */
  | { readonly status: number; readonly message?: string; readonly headers?: Record<string, string> };

export type Intercept = (request: IncomingRequest) => Promise<Fate | undefined> | Fate | undefined;

/** A request, read to its end. */
export interface Received {
  readonly method: string;
  readonly url: URL;
  readonly headers: Headers;
  readonly body: Buffer;
}

export interface Caller {
  readonly login: string;
  readonly token: string;
  /** Set for an App that signed the request itself. */
  readonly app?: App;
  /** Set for an installation's token. */
  readonly installation?: Installation;
}

/** A whole reply, held back so that a fate can drop or cut it. */
export interface Answer {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer;
}

/** One of the two things that the forge serves. */
export interface Protocol {
  describe(request: Received): Pick<IncomingRequest, 'kind' | 'path' | 'write' | 'body'>;
  tokenOf(authorization: string): string | undefined;
  failure(status: number, message: string, headers?: Record<string, string>): Answer;
  answer(request: Received, caller: Caller): Promise<Answer>;
}

export function textAnswer(status: number, text: string, headers: Record<string, string> = {}): Answer {
  return { status, headers: { 'content-type': 'text/plain; charset=utf-8', ...headers }, body: Buffer.from(text) };
}
