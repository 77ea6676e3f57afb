// What this package's tests start from.
import { execFile } from 'node:child_process';
import { sign } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished, vi } from 'vitest';
import { startForge, type Forge } from '../forge.ts';
import type { ForgeApp } from '../model/app.ts';
import { gitEnvironment } from '../model/bare-repository.ts';
import type { Pull } from '../model/records.ts';
import type { Repo } from '../model/repo.ts';

export const SLUG = 'acme/widgets';

type Json = ReturnType<typeof JSON.parse>;

export interface Seen {
  readonly status: number;
  readonly headers: Headers;
  readonly body: Json;
}

export interface CallOptions {
  readonly token?: string;
  readonly etag?: string | null;
}

export interface Scenario {
  readonly forge: Forge;
  readonly repo: Repo;
  /** The token of `bot`, who makes the calls. */
  readonly token: string;
  /** `call('GET issues')` is under the repository, and `call('GET /user')` under the API's root. */
  readonly call: (line: string, body?: unknown, options?: CallOptions) => Promise<Seen>;
  readonly get: (path: string) => Promise<Json>;
  /** A pull request by `bot` from a new branch. */
  readonly openPull: (branch: string, fields?: PullFields) => Promise<Pull>;
  /** Clones over HTTP, and returns a way to run git in the clone. */
  readonly clone: (password?: string) => Promise<(...args: string[]) => Promise<string>>;
}

interface PullFields {
  readonly files?: Record<string, string>;
  readonly body?: string;
  readonly base?: string;
}

/** The clock stands still until `pass` moves it. */
export async function scenario(): Promise<Scenario> {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2030-01-01T00:00:00.250Z') });
  const directory = await mkdtemp(join(tmpdir(), 'local-forge-'));
  const forge = await startForge({ directory });
  onTestFinished(async () => {
    vi.useRealTimers();
    await forge.close();
    await rm(directory, { recursive: true, force: true });
  });
  const token = forge.addUser('bot');
  const repo = await forge.addRepository(SLUG, { files: { 'a.txt': 'one\ntwo\nthree\n' } });

  const call: Scenario['call'] = async (line, body, options = {}) => {
    const [method, path = ''] = line.split(' ');
    const response = await fetch(forge.apiUrl + (path.startsWith('/') ? path : `/repos/${SLUG}/${path}`), {
      method,
      redirect: 'manual',
      headers: { authorization: `Bearer ${options.token ?? token}`, 'if-none-match': options.etag ?? '' },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    return {
      status: response.status,
      headers: response.headers,
      body: text ? (JSON.parse(text) as unknown) : undefined,
    };
  };

  return {
    forge,
    repo,
    token,
    call,
    get: async (path) => (await call(`GET ${path}`)).body as unknown,
    async openPull(branch, { files = { [`${branch}.txt`]: 'new\n' }, body, base = 'main' } = {}) {
      await repo.commit(branch, { files, message: `Work on ${branch}` });
      return repo.createPull('bot', { title: branch, body, head: branch, base });
    },
    async clone(password = token) {
      const cwd = await mkdtemp(join(directory, 'clone-'));
      const env = { ...gitEnvironment(), GIT_TERMINAL_PROMPT: '0' };
      const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
      const git = async (...args: string[]): Promise<string> =>
        (await promisify(execFile)('git', [...identity, ...args], { cwd, env })).stdout.trim();
      await git('clone', `${forge.url.replace('//', `//x-access-token:${password}@`)}/${SLUG}.git`, '.');
      return git;
    },
  };
}

export function signedBy({ id, privateKey }: Pick<ForgeApp, 'id' | 'privateKey'>, seconds = 540): string {
  const now = Math.floor(Date.now() / 1000);
  const parts = [{ alg: 'RS256' }, { iss: id, iat: now, exp: now + seconds }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;
}

export function pass(milliseconds: number): void {
  vi.setSystemTime(Date.now() + milliseconds);
}
