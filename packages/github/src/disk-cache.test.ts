import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import * as v from 'valibot';
import { expect, onTestFinished, test } from 'vitest';
import { GitHubClient } from './client.ts';
import { fixedToken } from './credential.ts';
import { DiskCache } from './disk-cache.ts';
import { GitHubRepository } from './repository.ts';
import { pass, scenario } from './test/scenario.ts';

function scratch() {
  const parent = mkdtempSync(join(tmpdir(), 'github-cache-'));
  onTestFinished(() => rmSync(parent, { recursive: true }));
  const directory = join(parent, 'cache');
  return { directory, files: () => readdirSync(directory).map((name) => join(directory, name)) };
}

/** Each call of `restart` gives a client that has only the folder to go by. */
async function cached() {
  const [world, folder] = [await scenario(), scratch()];
  const token = world.forge.addUser('bot');
  const restart = (credential = fixedToken(token)) => {
    const options = { apiUrl: world.forge.apiUrl, credential, paced: false, onPause() {} };
    return new GitHubRepository(new GitHubClient({ ...options, cacheDirectory: folder.directory }), world.repo.slug);
  };
  return { ...world, ...folder, token, restart };
}

test('after a restart, only the pages that have changed are charged', async () => {
  const { repo, restart, statuses } = await cached();
  const comments = Array.from({ length: 150 }, () => repo.comment('ann', 1, 'Grüße\n'));
  const before = await restart().comments(1);
  expect(await restart().comments(1)).toEqual(before);
  repo.editComment(comments[149]!.id, 'Edited');
  expect((await restart().comments(1)).at(-1)?.body).toBe('Edited');
  expect(statuses()).toEqual([200, 200, 304, 304, 304, 200]);
});

test('a release with other schemas reads the saved reply by its own, or asks again', async () => {
  const { restart, statuses } = await cached();
  const path = '/repos/acme/widgets/issues/1';
  await restart().client.get(path, v.object({ number: v.number() }));
  expect(await restart().client.get(path, v.object({ title: v.string() }))).toEqual({ title: 'First' });
  await expect(restart().client.get(path, v.object({ novelty: v.string() }))).rejects.toThrow('novelty');
  expect(statuses()).toEqual([200, 304, 200]);
});

test('the files are private, hold no token, and are not shared between tokens', async () => {
  const { forge, restart, token, directory, files, statuses } = await cached();
  await restart().issue(1);
  await restart(fixedToken(forge.addUser('other'))).issue(1);
  await restart().issue(1);
  expect(statuses()).toEqual([200, 200, 304]);

  new DiskCache(directory, token).save('/repos/a/b', { etag: 'x', body: '{"temp_clone_token":"short-lived"}' });
  expect([directory, ...files()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600, 0o600, 0o600]);
  const everything = files().map((path) => path + gunzipSync(readFileSync(path)).toString());
  expect(everything.join('')).not.toMatch(new RegExp(`${token}|short-lived`));
});

test.each<[string, (path: string) => void]>([
  ['torn', (path) => truncateSync(path, statSync(path).size - 9)],
  ['emptied', (path) => truncateSync(path)],
  ['altered', (path) => writeFileSync(path, readFileSync(path).fill(0, 200, 201))],
  ['deleted', (path) => rmSync(join(path, '..'), { recursive: true })],
])('a file that is %s costs one request', async (_, damage) => {
  const { restart, files, statuses } = await cached();
  const issue = await restart().issue(1);
  files().forEach(damage);
  expect([await restart().issue(1), await restart().issue(1)]).toEqual([issue, issue]);
  expect(statuses()).toEqual([200, 200, 304]);
});

test('a folder that cannot be made costs only requests', async () => {
  const { restart, directory, statuses } = await cached();
  writeFileSync(directory, 'A file is in the way.');
  const github = restart();
  expect(await github.issue(1)).toEqual(await github.issue(1));
  expect(statuses()).toEqual([200, 304]);
});

test("two clients on one folder each get the current reply, whichever's was saved last", async () => {
  const { repo, restart } = await cached();
  const [one, other] = [restart(), restart()];
  await one.issue(1);
  repo.editIssue('ann', 1, { title: 'Second' });
  await other.issue(1);
  repo.editIssue('ann', 1, { title: 'First' });
  for (const github of [one, restart(), other]) expect((await github.issue(1)).title).toBe('First');
});

test('the folder stays within its limit, keeps what is in use, and leaves other files alone', async () => {
  await scenario();
  const { directory, files } = scratch();
  const cache = new DiskCache(directory, 'token', 32 * 4096);
  cache.save('/in-use', { etag: 'x', body: '[]' });
  writeFileSync(join(directory, 'notes.txt'), 'Not ours.');
  for (let index = 0; index < 200; index++) {
    cache.save(`/${index}`, { etag: 'x', body: '[]' });
    pass(1000);
    expect(cache.load('/in-use')).toEqual({ etag: 'x', body: '[]' });
  }
  expect(files().length).toBeLessThanOrEqual(34);
  expect(files()).toContain(join(directory, 'notes.txt'));
  expect(cache.load('/0')).toBeUndefined();
});
