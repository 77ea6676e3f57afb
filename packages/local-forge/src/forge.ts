import { once, setMaxListeners } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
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
import { writeDataFile } from './storage/data-file.ts';
import { openStore } from './storage/stored-forge.ts';

/** How much is kept of a request with no good token, which is only ever logged. */
const STRANGERS_BYTES = 65_536;

export interface ForgeOptions {
  /** Where the bare repositories live. */
  readonly directory: string;
  readonly port?: number;
  /** Opens what `createStore` made in `directory`, and keeps it up to date. Throws a `StoreError` if it cannot. */
  readonly stored?: boolean;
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
  repositories(): Repo[];
  /** Puts changes that were made through a `Repo` on disk, if the forge is stored. Requests do this themselves. */
  save(): void;
  close(): Promise<void>;
}

export async function startForge({ directory, port = 0, stored }: ForgeOptions): Promise<Forge> {
  const data = stored ? await openStore(directory) : undefined;
  // Only a fate drops a connection: an idle timeout would race with clients that reuse theirs.
  const server = createServer({ keepAliveTimeout: 0 });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const site = { ...emptySite(), ...data?.site };
  const conditions = (): Forge['conditions'] => forge.conditions;
  const repositories = new Repositories(directory, site, conditions);
  for (const state of data?.repositories ?? []) repositories.host(state);
  const save = (): void => {
    const stores = repositories.all().map(({ store }) => store);
    if (!stored || !stores.some(({ unsaved }) => unsaved)) return;
    writeDataFile(directory, { site, repositories: stores.map(({ state }) => state) });
    for (const store of stores) store.unsaved = false;
  };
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
    repositories: () => repositories.all().map(({ repo }) => repo),
    save,
    async close() {
      closing.abort();
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await Promise.all([closed, gateway.settled()]);
      save();
    },
  };

  const gateway = new Gateway(forge, site, closing.signal, stored ? save : undefined);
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
    const request = { method: req.method, url: new URL(req.url), headers: req.raw.headers };
    const limit = gateway.knows(protocol, request.headers) ? Infinity : STRANGERS_BYTES;
    // A client that hangs up before the end of its request has asked for nothing.
    const body = await bodyOf(env.incoming, limit).catch(() => undefined);
    if (body) await gateway.serve(protocol, { ...request, body }, env.outgoing);
    return RESPONSE_ALREADY_SENT;
  };
}

async function bodyOf(request: IncomingMessage, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    if (size < limit) chunks.push(chunk);
    size += chunk.length;
  }
  return Buffer.concat(chunks);
}
