import { once, setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono, type Handler } from 'hono';
import { API_ROOT, apiProtocol } from './api/protocol.ts';
import { defaultConditions } from './conditions.ts';
import { Downloads } from './downloads.ts';
import type { Protocol } from './exchange.ts';
import { Gateway, type Controls } from './gateway.ts';
import { gitProtocol } from './git-protocol.ts';
import { ForgeApp } from './model/app.ts';
import type { Repo } from './model/repo.ts';
import { Repositories, type RepositoryOptions } from './model/repositories.ts';
import { emptySite, ensureUser, issueToken } from './model/site.ts';

export interface ForgeOptions {
  /** Where the bare repositories live. */
  readonly directory: string;
  readonly port?: number;
}

export interface Forge extends Controls {
  /** Git is at `${url}/<owner>/<repo>.git`. */
  readonly url: string;
  readonly apiUrl: string;
  /** Returns a new token for the account, which is made if need be. */
  addUser(login: string, options?: { bot?: boolean }): string;
  /** Its account is `<slug>[bot]`. */
  addApp(slug: string): ForgeApp;
  /** The old name redirects to it, in the API and in git. */
  renameRepository(from: string, to: string): void;
  addRepository(slug: string, options?: RepositoryOptions): Promise<Repo>;
  repository(slug: string): Repo;
  close(): Promise<void>;
}

export async function startForge({ directory, port = 0 }: ForgeOptions): Promise<Forge> {
  // Only a fate drops a connection: an idle timeout would race with clients that reuse theirs.
  const server = createServer({ keepAliveTimeout: 0 });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const site = emptySite();
  const conditions = (): Forge['conditions'] => forge.conditions;
  const repositories = new Repositories(directory, site, conditions);
  const forge: Forge = {
    url,
    apiUrl: url + API_ROOT,
    conditions: defaultConditions(),
    requests: [],
    addUser(login, { bot } = {}) {
      const user = ensureUser(site, login);
      user.bot = bot ?? user.bot;
      return issueToken(site, user);
    },
    addApp: (slug) => new ForgeApp(site, slug),
    renameRepository: (from, to) => repositories.rename(from, to),
    addRepository: (slug, options) => repositories.add(slug, options),
    repository: (slug) => repositories.get(slug).repo,
    async close() {
      closing.abort();
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await Promise.all([closed, gateway.settled()]);
    },
  };

  const gateway = new Gateway(forge, site, closing.signal);
  const downloads = new Downloads(url);
  const api = apiProtocol({ url, apiUrl: forge.apiUrl, site, repositories, downloads, conditions });
  const app = new Hono<{ Bindings: HttpBindings }>()
    .route('/', downloads.routes)
    .all(`${API_ROOT}/*`, through(gateway, api))
    .all('*', through(gateway, gitProtocol(repositories, closing.signal)));
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  server.on('request', (request, response) => void listener(request, response));
  return forge;
}

function through(gateway: Gateway, protocol: Protocol): Handler<{ Bindings: HttpBindings }> {
  return async ({ req, env }) => {
    // A client that hangs up before the end of its request has asked for nothing.
    const body = await buffer(env.incoming).catch(() => undefined);
    const request = { method: req.method, url: new URL(req.url), headers: req.raw.headers };
    if (body) await gateway.serve(protocol, { ...request, body }, env.outgoing);
    return RESPONSE_ALREADY_SENT;
  };
}
