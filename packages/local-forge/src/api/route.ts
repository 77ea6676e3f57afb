import * as v from 'valibot';
import { checkAccess } from '../authentication.ts';
import type { Conditions } from '../conditions.ts';
import type { Downloads } from '../downloads.ts';
import type { Caller } from '../exchange.ts';
import type { RepositoryState } from '../model/records.ts';
import { Refusal } from '../model/refusal.ts';
import type { Hosted, Repositories } from '../model/repositories.ts';
import type { Site } from '../model/site.ts';

export interface Services {
  readonly url: string;
  readonly apiUrl: string;
  readonly site: Site;
  readonly repositories: Repositories;
  readonly downloads: Downloads;
  readonly conditions: () => Conditions;
}

export interface Call extends Services {
  readonly login: string;
  readonly caller: Caller;
  readonly location: URL;
  readonly params: Readonly<Record<string, string>>;
  readonly body: unknown;
}

export interface RepositoryCall extends Call, Hosted {
  /** What the reply is drawn from: lagged for a read, current for a write. */
  readonly state: RepositoryState;
  /** The repository's root in the API, and its web page. */
  readonly api: string;
  readonly html: string;
  /** The issue or pull request in the path. */
  readonly number: number;
}

export interface Reply {
  readonly status?: number;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
  /** Something besides the body that changes the ETag. */
  readonly version?: string;
  /** For a write: the URL whose GET has this same body, and whose ETag the reply takes. */
  readonly readableAt?: string;
}

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface Route {
  readonly method: Method;
  /** As GitHub's OpenAPI description spells it. */
  readonly path: string;
  /** Otherwise it takes the token of a user or of an installation. */
  readonly only?: 'app' | 'user';
  handle(call: Call): Promise<Reply> | Reply;
}

export function repositoryRoute(
  method: Method,
  path: string,
  handle: (call: RepositoryCall) => Promise<Reply> | Reply,
): Route {
  return {
    method,
    path: `/repos/{owner}/{repo}${path}`,
    handle(call) {
      const { owner, repo, issue_number, pull_number } = call.params;
      const hosted = call.repositories.get(`${owner}/${repo}`);
      if (!call.caller.app) checkAccess(call.caller, hosted.store.state.slug);
      const state = method === 'GET' ? hosted.store.lagged() : hosted.store.state;
      const links = { api: `${call.apiUrl}/repos/${state.slug}`, html: `${call.url}/${state.slug}` };
      return handle({ ...call, ...hosted, ...links, state, number: Number(issue_number ?? pull_number) });
    },
  };
}

export function bodyOf<T>(call: Call, schema: v.GenericSchema<unknown, T>): T {
  return parsed(call.body ?? {}, schema);
}

export function queryOf<T>(call: Call, schema: v.GenericSchema<unknown, T>): T {
  return parsed(Object.fromEntries(call.location.searchParams), schema);
}

function parsed<T>(input: unknown, schema: v.GenericSchema<unknown, T>): T {
  const result = v.safeParse(schema, input);
  if (result.success) return result.output;
  const field = v.getDotPath(result.issues[0]) ?? 'body';
  throw new Refusal(422, 'Invalid request', { resource: 'Request', field, code: 'invalid' });
}
