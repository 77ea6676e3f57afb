import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pass, scenario } from './test/scenario.ts';

async function withPull() {
  const world = await scenario();
  const pull = await world.openPull('work');
  const git = await world.clone();
  await git('switch', 'work');
  await git('commit', '--allow-empty', '-m', 'More');
  return { ...world, pull, git, sha: await git('rev-parse', 'HEAD') };
}

test('git needs a known token', async () => {
  const { clone } = await scenario();
  await expect(clone('unknown')).rejects.toThrow('Authentication failed');
});

test('a push has moved the pull request by the time it returns', async () => {
  const { repo, git, sha } = await withPull();
  pass(1000);
  await git('push');
  expect(repo.pull(1)).toMatchObject({ headSha: sha, updatedAt: '2030-01-01T00:00:01Z' });
  expect(await git('ls-remote', 'origin', 'refs/pull/1/head')).toContain(sha);
});

test('a large push is one write, though git probes first', async () => {
  const { forge, pull, git } = await withPull();
  await writeFile(join(await git('rev-parse', '--show-toplevel'), 'large'), randomBytes(2_000_000));
  await git('add', 'large');
  await git('commit', '-m', 'Large');
  await git('push');
  const update = { ref: 'refs/heads/work', from: pull.headSha, to: await git('rev-parse', 'HEAD') };
  expect(forge.requests.filter(({ path }) => path.endsWith('/git-receive-pack'))).toMatchObject([
    { write: false },
    { write: true, kind: 'git', login: 'bot', status: 200, body: [update] },
  ]);
});

test('deleting the head branch closes the pull request, which keeps its head', async () => {
  const { repo, pull, git } = await withPull();
  await git('push', 'origin', ':work');
  expect(repo.pull(1)).toMatchObject({ state: 'closed', merged: false, headSha: pull.headSha });
  expect(await git('ls-remote', 'origin', 'refs/pull/1/head')).toContain(pull.headSha);
  expect(() => repo.editIssue('ann', 1, { state: 'open' })).toThrow('branch has been deleted');
});

test('refs/pull is read-only, and other refs can be pushed', async () => {
  const { git, sha } = await withPull();
  await expect(git('push', 'origin', 'HEAD:refs/pull/1/head')).rejects.toThrow('hidden ref');
  await git('push', 'origin', 'HEAD:refs/x/y');
  expect(await git('ls-remote', 'origin', 'refs/x/y')).toContain(sha);
});

test('a pre-receive hook can refuse a push', async () => {
  const { repo, pull, git } = await withPull();
  await writeFile(join(repo.gitDirectory, 'hooks/pre-receive'), '#!/bin/sh\necho Protected\nexit 1\n', { mode: 0o755 });
  await expect(git('push')).rejects.toThrow('remote: Protected');
  expect(await repo.head('work')).toBe(pull.headSha);
});

test.each([
  { drop: 'before', lands: false },
  { drop: 'after', lands: true },
] as const)('a push dropped $drop fails for the client (lands: $lands)', async ({ drop, lands }) => {
  const { forge, repo, git, sha } = await withPull();
  forge.intercept = ({ write }) => (write ? { drop } : undefined);
  await expect(git('push')).rejects.toThrow('git');
  expect(repo.pull(1).headSha === sha).toBe(lands);
  expect(forge.requests.filter(({ write }) => write)).toMatchObject([{ status: 'dropped' }]);
});
