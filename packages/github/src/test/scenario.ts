// What this package's tests start from.
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startForge, type Forge, type Repo } from '@org/local-forge';
import { onTestFinished, vi } from 'vitest';
import { GitHubClient } from '../client.ts';
import { fixedToken } from '../credential.ts';
import { GitHubRepository } from '../repository.ts';

export interface Scenario {
  readonly forge: Forge;
  readonly repo: Repo;
  readonly github: GitHubRepository;
  /** The end of each pause that the client announced. */
  readonly pauses: readonly number[];
  /** The statuses that the forge has answered since the last call. */
  readonly statuses: () => (number | 'dropped')[];
}

/** A repository with issue 1. The clock stands still until `pass` moves it. */
export async function scenario(): Promise<Scenario> {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2030-01-01T00:00:00Z') });
  const directory = await mkdtemp(join(tmpdir(), 'github-client-'));
  const forge = await startForge({ directory });
  onTestFinished(async () => {
    vi.useRealTimers();
    await forge.close();
    await rm(directory, { recursive: true, force: true });
  });
  const repo = await forge.addRepository('acme/widgets');
  repo.createIssue('ann', { title: 'First' });

  const pauses: number[] = [];
  const onPause = (until: number): void => void pauses.push(until);
  const client = new GitHubClient({
    apiUrl: forge.apiUrl,
    credential: fixedToken(forge.addUser('bot')),
    paced: false,
    onPause,
  });
  const statuses: Scenario['statuses'] = () => forge.requests.splice(0).map(({ status }) => status);
  return { forge, repo, github: new GitHubRepository(client, repo.slug), pauses, statuses };
}

/** A client of a server that answers as the local forge never would. */
export async function clientOf(listener: RequestListener): Promise<GitHubClient> {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const apiUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return new GitHubClient({ apiUrl, credential: fixedToken('token'), paced: false, onPause() {} });
}

export function pass(milliseconds: number): void {
  vi.setSystemTime(Date.now() + milliseconds);
}
