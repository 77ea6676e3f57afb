import { execFile } from 'node:child_process';
import { checkAccess } from './authentication.ts';
import { textAnswer, type Answer, type Caller, type Protocol, type Received } from './exchange.ts';
import { gitEnvironment } from './model/bare-repository.ts';
import { withFreshBranches } from './model/branches.ts';
import { sameName } from './model/records.ts';
import { found } from './model/refusal.ts';
import type { Repositories } from './model/repositories.ts';

const SMART_PATH = /^\/([^/]+\/[^/]+?)(?:\.git)?(\/info\/refs|\/git-upload-pack|\/git-receive-pack)$/;

/** curl silently resends a request that dies on a reused connection, which would undo its fate. */
const NO_REUSE = { connection: 'close' };

/** A side that does not exist is all zeros. */
export interface RefUpdate {
  readonly ref: string;
  readonly from: string;
  readonly to: string;
}

/** Git's smart HTTP protocol. `closing` ends the backends that still run. */
export function gitProtocol(repositories: Repositories, closing: AbortSignal): Protocol {
  return {
    describe(request) {
      const updates = refUpdates(request);
      const write = updates.length > 0;
      return { kind: 'git', path: request.url.pathname, write, ...(write && { body: updates }) };
    },

    tokenOf(authorization) {
      const [, encoded = ''] = /^basic (.+)$/i.exec(authorization) ?? [];
      return /:(.+)/.exec(Buffer.from(encoded, 'base64').toString())?.[1];
    },

    failure(status, message, headers) {
      const challenge = status === 401 && { 'www-authenticate': 'Basic realm="forge"' };
      return textAnswer(status, `${message}\n`, { ...challenge, ...headers, ...NO_REUSE });
    },

    async answer(request, caller) {
      const [, slug = '', service = ''] = found(SMART_PATH.exec(request.url.pathname) ?? undefined);
      const { store } = repositories.get(slug);
      checkAccess(caller, store.state.slug);
      if (!sameName(slug, store.state.slug)) {
        const location = `${request.url.origin}/${store.state.slug}.git${service}${request.url.search}`;
        return textAnswer(301, 'Moved Permanently\n', { location, ...NO_REUSE });
      }
      const output = await runBackend(store.git.directory + service, request, caller, closing);
      if (refUpdates(request).length > 0) await withFreshBranches(store, caller.login, () => undefined);
      const answer = parseCgi(output);
      return { ...answer, headers: { ...answer.headers, ...NO_REUSE } };
    },
  };
}

/** The commands at the start of a push. Before a large push git sends a probe that has none. */
function refUpdates({ method, url, body }: Received): RefUpdate[] {
  if (method !== 'POST' || !url.pathname.endsWith('/git-receive-pack')) return [];
  const updates: RefUpdate[] = [];
  for (let at = 0; ;) {
    const length = Number.parseInt(body.toString('latin1', at, at + 4), 16);
    if (!(length > 4)) return updates;
    const [, from, to, ref] =
      /^([\da-f]+) ([\da-f]+) ([^\0\n]+)/.exec(body.toString('utf8', at + 4, at + length)) ?? [];
    if (from && to && ref) updates.push({ ref, from, to });
    at += length;
  }
}

function runBackend(path: string, request: Received, caller: Caller, signal: AbortSignal): Promise<Buffer> {
  const env = {
    ...gitEnvironment(),
    GIT_HTTP_EXPORT_ALL: '1',
    PATH_TRANSLATED: path,
    REQUEST_METHOD: request.method,
    QUERY_STRING: request.url.search.slice(1),
    REMOTE_USER: caller.login,
    CONTENT_LENGTH: String(request.body.length),
    CONTENT_TYPE: request.headers.get('content-type') ?? undefined,
    HTTP_CONTENT_ENCODING: request.headers.get('content-encoding') ?? undefined,
    GIT_PROTOCOL: request.headers.get('git-protocol') ?? undefined,
  };
  return new Promise((resolve, reject) => {
    const options = { env, signal, encoding: 'buffer', maxBuffer: Infinity } as const;
    // The backend words its own refusals as a reply, whatever it exits with.
    const child = execFile('git', ['http-backend'], options, (error: Error | null, stdout) =>
      error && (signal.aborted || stdout.length === 0) ? reject(error) : resolve(stdout),
    );
    child.stdin?.on('error', () => undefined).end(request.body);
  });
}

function parseCgi(output: Buffer): Answer {
  const end = output.indexOf('\r\n\r\n');
  const lines = output.toString('latin1', 0, end).matchAll(/^([\w-]+): (.*)$/gm);
  const fields = Object.fromEntries([...lines].map(([, name = '', value = '']) => [name.toLowerCase(), value]));
  const { status = '200', ...headers } = fields;
  return { status: Number.parseInt(status, 10), headers, body: output.subarray(end + 4) };
}
