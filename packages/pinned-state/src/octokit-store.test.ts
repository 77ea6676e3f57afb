import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Octokit } from '@octokit/core';
import { startForge } from '@org/local-forge';
import { afterAll, afterEach, expect, test } from 'vitest';
import { octokitStore, PinnedComment, type Pinned } from './index.ts';

const directory = mkdtempSync(join(tmpdir(), 'pinned-'));
const forge = await startForge({ directory });
afterAll(async () => {
  await forge.close();
  rmSync(directory, { recursive: true });
});
afterEach(() => void (forge.intercept = undefined));

const repo = await forge.addRepository('acme/app', { files: { a: 'a' } });
const octokit = new Octokit({ baseUrl: forge.apiUrl, auth: forge.addUser('bot') });
const COUNT = [{ add: { runs: 1 } }];

function thread(author = 'Bot') {
  const issue = repo.createIssue('ann', { title: 'A thread' }).number;
  const store = octokitStore(octokit, { owner: 'acme', repo: 'app', issue, author });
  return { issue, store, comment: new PinnedComment('tool', store) };
}

test("state is kept in one comment, on whatever page, and nobody else's is believed", async () => {
  const { issue, store, comment } = thread();
  const forged = repo.comment('mallory', issue, '<!--tool {"runs": 99}-->');
  for (let n = 0; n < 100; n++) repo.comment('ann', issue, 'Me too.');
  for (let n = 0; n < 2; n++) await comment.commit((await comment.read()) as Pinned, COUNT);

  expect(await comment.read()).toMatchObject({ state: { runs: 2, rev: 2 } });
  expect(await store.list()).toHaveLength(1);
  expect(await store.get(forged.id)).toBeUndefined();
});

test('a comment that is deleted, or on another thread, is not built on', async () => {
  const { comment } = thread();
  await comment.commit({ state: {} }, COUNT);
  const base = (await comment.read()) as Pinned;
  expect(await thread().comment.commit(base, COUNT)).toEqual({ kind: 'refused', reason: 'replaced' });
  await octokit.request(`DELETE /repos/acme/app/issues/comments/${base.id}`);
  expect(await comment.commit(base, COUNT)).toEqual({ kind: 'refused', reason: 'replaced' });
});

test('a lost answer is unconfirmed, and an outage is not taken for a deleted comment', async () => {
  const { comment } = thread();
  forge.intercept = ({ write }) => (write ? { drop: 'after' } : undefined);
  expect(await comment.commit({ state: {} }, COUNT)).toMatchObject({ kind: 'unconfirmed' });
  const base = (await comment.read()) as Pinned;
  expect(base.state).toEqual({ runs: 1, rev: 1 });
  forge.intercept = () => ({ status: 502 });
  await expect(comment.commit(base, COUNT)).rejects.toMatchObject({ status: 502 });
});

test('a wrong author or marker is named', async () => {
  const { store, comment } = thread('robot');
  expect(await comment.commit({ state: {} }, COUNT)).toMatchObject({
    kind: 'unconfirmed',
    cause: { message: expect.stringContaining('written as bot, not robot') },
  });
  expect(() => new PinnedComment('a --> b', store)).toThrow('Use one word');
});
