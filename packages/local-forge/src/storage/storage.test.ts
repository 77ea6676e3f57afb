import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startForge } from '../forge.ts';
import { gitEnvironment } from '../model/bare-repository.ts';

const FIXTURE = join(import.meta.dirname, '../../fixtures/store-v1');
const SLUG = 'local/widgets';

/** The store that the first release wrote. Git keeps no repository inside another, so its git part is a bundle. */
function storeV1() {
  const directory = mkdtempSync(join(tmpdir(), 'stored-forge-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const [file, gitDirectory] = [join(directory, 'forge.json'), join(directory, `${SLUG}.git`)];
  cpSync(join(FIXTURE, 'forge.json'), file);
  const args = ['clone', '--quiet', '--mirror', join(FIXTURE, 'widgets.bundle'), gitDirectory];
  execFileSync('git', args, { env: gitEnvironment() });
  return { directory, file, gitDirectory };
}

async function open(directory: string) {
  const forge = await startForge({ directory, stored: true });
  onTestFinished(() => forge.close().catch(() => {}));
  const token = forge.addUser('orchestrator');
  const call = (path: string, body?: object, as = token) =>
    fetch(`${forge.apiUrl}/repos/${SLUG}/${path}`, {
      headers: { authorization: `token ${as}` },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
  return { forge, repo: forge.repository(SLUG), token, call };
}

test('LOCAL-5 a store of version 1 opens with all that it holds, and work goes on in it', async () => {
  const { directory, file } = storeV1();
  const before = JSON.parse(readFileSync(file, 'utf8'));
  const { forge, repo } = await open(directory);

  expect(repo.issues().map(({ title, labels }) => [title, labels])).toEqual([
    ['Add a licence ✓', ['in_review']],
    ['Name the holder', ['question']],
  ]);
  expect(repo.comments(1).map(({ author, body }) => [author, body])).toEqual([['you', 'MIT, please.']]);
  expect(repo.reviews(3)).toEqual(before.repositories[0].reviews);
  expect(repo.reviews(3)[0]?.comments).toHaveLength(1);
  expect(repo.subIssues(1)).toEqual([2]);

  expect(repo.comment('you', 1, 'Thanks.').id).toBe(before.site.lastIds.comment + 1);
  await repo.merge('you', 3, 'plain');
  expect(await repo.head('main')).toBe(repo.pull(3).headSha);
  expect(repo.issue(1).state).toBe('closed');
  forge.save();
  const after = JSON.parse(readFileSync(file, 'utf8')).repositories[0];
  for (const rows of ['events', 'checkRuns', 'statuses', 'labels'])
    expect(after[rows]).toEqual(expect.arrayContaining(before.repositories[0][rows]));
});

test('LOCAL-4 a write is on disk before it is answered, and no token is', async () => {
  const { directory, file } = storeV1();
  const first = await open(directory);
  expect((await first.call('issues/1/comments', { body: 'Kept.' })).status).toBe(201);

  // The first is not closed, as after a kill.
  const second = await open(directory);
  expect(second.repo.comments(1).at(-1)?.body).toBe('Kept.');
  expect(readFileSync(file, 'utf8')).not.toContain(first.token);
  expect((await second.call('issues', undefined, first.token)).status).toBe(401);
  expect(first.forge.requests).toEqual([]);
});

test('LOCAL-4 what cannot be saved is neither confirmed nor shown', async () => {
  const { directory } = storeV1();
  const { call } = await open(directory);
  renameSync(directory, `${directory}.away`);
  const statuses = [(await call('issues/1/comments', { body: 'Late.' })).status, (await call('issues/1')).status];
  renameSync(`${directory}.away`, directory);

  expect(statuses).toEqual([500, 500]);
  expect((await call('issues/1')).status).toBe(200);
  expect((await open(directory)).repo.comments(1).at(-1)?.body).toBe('Late.');
});

test("LOCAL-4 a kill between git's part of a merge and its record, with locks left behind, is mended", async () => {
  const { directory, file, gitDirectory } = storeV1();
  await (await open(directory)).repo.merge('you', 3, 'plain');
  writeFileSync(join(gitDirectory, 'refs/heads/main.lock'), '');
  writeFileSync(`${file}.12345`, '{"version":1,"si');

  const { repo } = await open(directory);
  expect(repo.pull(3).merged).toBe(false);
  await repo.noticeMerges('you');
  expect([repo.pull(3).merged, repo.issue(1).state]).toEqual([true, 'closed']);
  expect(await repo.commit('main', { files: { 'a.txt': 'a' }, message: 'Go on' })).toBe(await repo.head('main'));
  expect(readdirSync(directory)).toEqual(['forge.json', 'local']);
});

test('a head that was reset to the base does not count as merged', async () => {
  const { repo } = await open(storeV1().directory);
  const { head, headSha, baseSha } = repo.pull(3);
  await repo.moveBranch('you', head, headSha, baseSha);
  await repo.noticeMerges('you');
  expect(repo.pull(3)).toMatchObject({ state: 'open', merged: false });
});

type Store = ReturnType<typeof storeV1>;
const edit = (change: (text: string) => string) => (store: Store) =>
  writeFileSync(store.file, change(readFileSync(store.file, 'utf8')));

test.each<[string, (store: Store) => void, string, RegExp]>([
  ['a newer format', edit((text) => text.replace('"version":1', '"version":2')), 'newer', /has format 2/],
  ['a torn file', edit((text) => text.slice(0, 900)), 'damaged', /cannot be read: .*JSON/],
  ['an empty file', edit(() => ''), 'damaged', /cannot be read/],
  ['a wrong value', edit((text) => text.replace('"lastNumber":3', '"lastNumber":"3"')), 'damaged', /lastNumber/],
  ['a pull request with no head', edit((text) => text.replace('"headSha"', '"x"')), 'damaged', /items\.2/],
  ['no file', ({ file }) => rmSync(file), 'damaged', /ENOENT/],
  ['no git directory', ({ gitDirectory }) => rmSync(gitDirectory, { recursive: true }), 'damaged', /git cannot read/],
  [
    'lost commits',
    ({ gitDirectory }) => {
      rmSync(join(gitDirectory, 'objects'), { recursive: true });
      mkdirSync(join(gitDirectory, 'objects'));
    },
    'damaged',
    /missing/,
  ],
])('LOCAL-5 a store with %s is refused with the cause, and left as it is', async (_, harm, kind, cause) => {
  const store = storeV1();
  harm(store);
  const contents = () =>
    readdirSync(store.directory, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'base64')]);
  const before = contents();

  await expect(open(store.directory)).rejects.toMatchObject({ kind, message: expect.stringMatching(cause) });
  expect(contents()).toEqual(before);
});
