import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { Git, GitError, History } from './index.ts';

const root = mkdtempSync(join(tmpdir(), 'history '));
afterAll(() => rmSync(root, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

const git = new Git(root);
const history = new History(git, { name: 'Zoë', email: 'bot@example.com' });
const OURS = `${Buffer.from('Zoë').toString('latin1')} <bot@example.com> 1700000001 +0100`;
const AUTHOR = 'author Ann <ann@example.com> 1700000000 -0500';

await git.text(['init', '--quiet', '--template=']);
writeFileSync(join(root, 'a'), 'a');
await git.text(['add', 'a']);
const tree = await git.text(['write-tree']);

/** Stores a commit byte for byte, with one byte for each character. */
function commit(message: string, parents: string[] = [], extra: string[] = []) {
  const committer = 'committer Bob <bob@example.com> 1700000001 +0100';
  const headers = [`tree ${tree}`, ...parents.map((sha) => `parent ${sha}`), AUTHOR, committer, ...extra];
  const input = Buffer.from(`${headers.join('\n')}\n\n${message}`, 'latin1');
  return git.text(['hash-object', '-t', 'commit', '-w', '--stdin'], { input });
}
const raw = async (sha: string) => (await git.bytes(['cat-file', 'commit', sha])).toString('latin1');

const base = await commit('base\n');
const left = await commit('left  side\n\nBody.\n', [base]);
const right = await commit('', [base]);
const merge = await commit('merge\n', [left, right]);

test('answers questions about commits', async () => {
  expect(await history.resolve(merge.slice(0, 10))).toBe(merge);
  for (const name of ['refs/heads/none', 'f'.repeat(40), '--all']) expect(await history.resolve(name)).toBeUndefined();
  expect(await history.tree(merge)).toBe(tree);
  expect([await history.contains(merge, left), await history.contains(left, right)]).toEqual([true, false]);
  expect(await history.mergeBase(left, right)).toBe(base);
  expect(await history.commits(merge, [left])).toEqual([
    { sha: right, subject: '' },
    { sha: merge, subject: 'merge' },
  ]);
  expect(await history.recent(merge, 1)).toEqual([{ sha: left, subject: 'left  side' }]);
});

test('PIN-8 a question that git cannot answer throws, and is never a no', async () => {
  await expect(history.contains(merge, 'f'.repeat(40))).rejects.toThrow(GitError);
  await expect(new Git(join(root, 'missing')).query(['rev-parse', '--quiet', '--verify', 'HEAD'])).rejects.toThrow(
    GitError,
  );
});

test.each([
  ['old\n', '\n'],
  ['old', '\n'],
  ['old\nwrapped\n\nBody.\n', '\n\nBody.\n'],
  ['old\r\n\r\nBody.\r\n', '\r\n\r\nBody.\r\n'],
  ['old\n \nBody.\n', '\n \nBody.\n'],
  ['\n\nold\n\nBody.\n', '\n\nBody.\n'],
  ['old\n\n# caf\xe9 \xff  \n\n\nno newline', '\n\n# caf\xe9 \xff  \n\n\nno newline'],
])('GIT-9 rewording %j keeps the tree, parents, author and body bytes', async (message, body) => {
  const signed = await commit(message, [left, right], ['gpgsig first', ' ', ' parent of a signature']);
  expect(await raw(await history.reworded(signed, 'new (#2)'))).toBe(
    `tree ${tree}\nparent ${left}\nparent ${right}\n${AUTHOR}\ncommitter ${OURS}\n\nnew (#2)${body}`,
  );
});

test('GIT-1 a squash is our own unsigned commit of the same tree, and the same every time', async () => {
  expect(await raw(await history.squashed(merge, base, 'all'))).toBe(
    `tree ${tree}\nparent ${base}\nauthor ${OURS}\ncommitter ${OURS}\n\nall\n`,
  );
});

test('GIT-1 no hook, monitor or signer runs, and outside configuration is not read', async () => {
  const home = mkdtempSync(join(root, 'home'));
  const script = join(home, 'pre-commit');
  writeFileSync(script, '#!/bin/sh\ntouch "$0.ran"\n', { mode: 0o755 });
  writeFileSync(join(home, '.gitconfig'), '[outside]\nglobal = 1\n');
  await git.text(['init', '--quiet', '--template=', home]);
  const own = new Git(home);
  const settings = { 'core.hooksPath': '.', 'core.fsmonitor': './pre-commit', 'gpg.program': script };
  for (const entry of Object.entries({
    ...settings,
    'commit.gpgSign': 'true',
    'user.name': 'A',
    'user.email': 'a@b',
  })) {
    await own.text(['config', ...entry]);
  }
  vi.stubEnv('HOME', home);
  vi.stubEnv('GIT_CONFIG_SYSTEM', join(home, '.gitconfig'));
  vi.stubEnv('GIT_CONFIG_PARAMETERS', "'outside.inherited=1'");

  await own.text(['commit', '--allow-empty', '--message=one']);
  expect(await own.query(['config', '--get-regexp', '^outside'])).toBeUndefined();
  expect(readdirSync(home)).not.toContain('pre-commit.ran');

  execFileSync('git', ['status'], { cwd: home, env: { PATH: process.env['PATH'] }, stdio: 'ignore' });
  expect(readdirSync(home), 'plain git does run it').toContain('pre-commit.ran');
});
