import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { Git, GitError, History } from './index.ts';

const root = mkdtempSync(join(tmpdir(), 'measure '));
afterAll(() => rmSync(root, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

const IDENTITY = { name: 'bot', email: 'bot@example.com' };
const MB = 2 ** 20;

/** Null deletes. Paths and contents have one byte for each character. */
type Files = Record<string, string | null | { mode: string; content: string }>;

function write(path: string, content: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o755 });
}

async function repository(...flags: string[]) {
  const git = new Git(mkdtempSync(join(root, 'clone')));
  await git.text(['init', '--quiet', '--template=', ...flags]);
  const data = (text: string) => `data ${text.length}\n${text}`;
  function commit(parent: string | undefined, files: Files) {
    const edits = Object.entries(files).map(([path, file]) => {
      if (file === null) return `D ${JSON.stringify(path)}`;
      const { mode, content } = typeof file === 'string' ? { mode: '100644', content: file } : file;
      return mode === '160000'
        ? `M ${mode} ${content} ${path}`
        : `M ${mode} inline ${JSON.stringify(path)}\n${data(content)}`;
    });
    const head = ['commit refs/heads/work', 'mark :1', 'committer A <a@b> 1700000000 +0000', data('work')];
    const script = [...head, ...(parent ? [`from ${parent}`] : []), ...edits, '', 'get-mark :1\n'].join('\n');
    return git.text(['fast-import', '--quiet', '--force'], { input: Buffer.from(script, 'latin1') });
  }
  const history = new History(git, IDENTITY);
  const measure = (base: string, sha: string) =>
    Promise.all([history.addedLines(base, sha, []), history.fingerprint(base, sha)]);
  return { git, history, commit, measure, inside: (path: string) => join(git.directory, path) };
}

const { history, commit, measure } = await repository();
const base = await commit(undefined, { a: '1\n2\n3\n', old: 'x\ny\n', was: '\0' });

test.each<[string, Files, number]>([
  ['no change', {}, 0],
  ['an edit', { a: '1\ntwo\n3\n4' }, 2],
  ['a deletion', { old: null }, 0],
  ['a rename', { old: null, new: 'x\ny\n' }, 2],
  ['a binary file', { image: '\0\n\n', a: '\0\n' }, 0],
  ['text in place of a binary file', { was: 'now\ntext' }, 2],
  ['odd paths', { 'tab\tand\nline': 'x\n', 'caf\xe9': 'x\n', ':(top)*': 'x\n' }, 3],
  ['a submodule', { module: { mode: '160000', content: 'f'.repeat(40) } }, 1],
])('counts %s', async (_, files, lines) => {
  expect(await history.addedLines(base, await commit(base, files), ['*.lock'])).toBe(lines);
});

test('globs exempt paths as a .gitignore does', async () => {
  const exempt = ['package-lock.json', 'app/package-lock.json', 'x/y/\xe9.lock', 'vendor/x/y', 'app/dist/z'];
  const counted = ['kept.lock', 'app/vendor/y', 'UPPER.LOCK'];
  const sha = await commit(base, Object.fromEntries([...exempt, ...counted].map((path) => [path, 'x\n'])));
  const globs = ['package-lock.json', '*.lock', '!kept.lock', 'vendor/**', 'dist/'];
  expect(await history.addedLines(base, sha, globs)).toBe(counted.length);
});

test('a file too large to diff counts the lines that it gains', async () => {
  const lines = Array.from({ length: 30_000 }, (_, index) => `${String(index).padEnd(40)}\n`);
  const large = await commit(base, { large: lines.join('') });
  const added = async (files: Files) => history.addedLines(large, await commit(large, files), []);
  expect(await history.addedLines(base, large, [])).toBe(lines.length);
  expect(await added({ large: `first\n${lines.with(15_000, 'middle\n').join('')}last`, z: lines.join('') })).toBe(
    30_003,
  );
  expect(await added({ large: lines.filter((_, index) => index % 100).join('') })).toBe(0);
  expect(await added({ large: `\0${lines.join('')}` })).toBe(0);
  expect(await added({ large: lines.toReversed().join('') })).toBeGreaterThan(9000);
});

test('a squash, a base that moves on and a rebase keep both results', async () => {
  const sha = await commit(await commit(base, { a: 'draft\n' }), { a: '1\n2\n3\n4\n' });
  const moved = await commit(base, { other: 'x\n' });
  const expected = await measure(base, sha);
  expect(expected).toEqual([1, expect.stringMatching(/^[\da-f]{64}$/)]);
  expect(await measure(base, await history.squashed(sha, base, 'all'))).toEqual(expected);
  expect(await measure(moved, sha)).toEqual(expected);
  expect(await measure(moved, await commit(moved, { a: '1\n2\n3\n4\n' }))).toEqual(expected);
});

test('another path, mode, old content or new content gives another fingerprint', async () => {
  const other = await commit(base, { a: 'other\n' });
  const changes: [string, Files][] = [
    [base, { a: 'x\n' }],
    [other, { a: 'x\n' }],
    [base, { a: 'x \n' }],
    [base, { a: { mode: '100755', content: 'x\n' } }],
    [base, { a: 'x\n', old: null }],
    [base, { '\xe8': '' }],
    [base, { '\xe9': '' }],
  ];
  const prints = new Set();
  for (const [from, files] of changes) prints.add(await history.fingerprint(from, await commit(from, files)));
  expect(prints.size).toBe(changes.length);
});

async function candidate() {
  const repo = await repository();
  const first = await repo.commit(undefined, { a: '1\n' });
  const from = await repo.commit(first, { earlier: 'x\n' });
  const sha = await repo.commit(from, { a: '1\n2\n3\n' });
  const [blob = '', oldBlob = ''] = (await repo.git.text(['rev-parse', `${sha}:a`, `${from}:a`])).split('\n');
  const fileOf = (id: string) => repo.inside(`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`);
  return { ...repo, first, from, sha, blob, oldBlob, fileOf, expected: await repo.measure(from, sha) };
}

test('SIZE-2 no attributes, ignore file, diff setting or driver changes the count or the fingerprint', async () => {
  const { git, inside, from, sha, expected, ...repo } = await candidate();
  for (const path of ['.gitattributes', '.git/info/attributes', 'xdg/git/attributes']) write(inside(path), '* -diff\n');
  for (const path of ['.gitignore', '.git/info/exclude', 'xdg/git/ignore']) write(inside(path), '*\n');
  vi.stubEnv('XDG_CONFIG_HOME', inside('xdg'));
  const settings = { 'diff.external': 'true', 'diff.default.binary': 'true', 'core.bigFileThreshold': '1' };
  for (const entry of Object.entries(settings)) await git.text(['config', ...entry]);

  expect(await git.text(['diff', '--numstat', from, sha]), 'plain git is misled').toBe('-\t-\ta');
  expect(await repo.measure(from, sha)).toEqual(expected);
  expect(await repo.history.addedLines(from, sha, ['*.lock'])).toBe(2);
  expect(await repo.history.addedLines(from, await repo.commit(sha, { '.gitattributes': '* -diff\n' }), [])).toBe(3);
});

test('SIZE-2 no replace ref, graft, false shallow entry or ref named like a commit changes them', async () => {
  const { git, inside, first, from, sha, blob, oldBlob, expected, ...repo } = await candidate();
  await git.text(['replace', blob, oldBlob]);
  await git.text(['update-ref', `refs/tags/${from}`, sha]);
  write(inside('.git/info/grafts'), `${sha} ${first}\n`);
  expect(await repo.measure(from, sha)).toEqual(expected);
  write(inside('.git/shallow'), `${sha}\n`);
  expect(await repo.measure(from, sha)).toEqual(expected);
});

test('SIZE-2 content stored under the id of other content changes the fingerprint', async () => {
  const { from, sha, blob, oldBlob, fileOf, expected, ...repo } = await candidate();
  rmSync(fileOf(blob));
  copyFileSync(fileOf(oldBlob), fileOf(blob));
  expect(await repo.history.fingerprint(from, sha)).not.toBe(expected[1]);
});

test('a linked worktree of a shallow clone gives the same results', async () => {
  const { git, inside, from, sha, expected } = await candidate();
  await git.text(['clone', '--quiet', '--depth=2', '--branch=work', pathToFileURL(git.directory).href, 'shallow']);
  await new Git(inside('shallow')).text(['worktree', 'add', '--detach', '../linked']);
  const shallow = new History(new Git(inside('linked')), IDENTITY);
  expect([await shallow.addedLines(from, sha, []), await shallow.fingerprint(from, sha)]).toEqual(expected);
});

test('a SHA-256 repository can be measured', async () => {
  const repo = await repository('--object-format=sha256');
  const from = await repo.commit(undefined, { a: '' });
  expect(await repo.measure(from, await repo.commit(from, { a: 'x\n' }))).toEqual([1, expect.any(String)]);
});

test('a ref name, unrelated history or a missing object throws, and leaves no files behind', async () => {
  const { from, sha, blob, fileOf, ...repo } = await candidate();
  const temporary = mkdtempSync(join(root, 'tmp'));
  vi.stubEnv('TMPDIR', temporary);
  await repo.git.text(['update-ref', '-d', 'refs/heads/work']);
  const unrelated = await repo.commit(undefined, { b: '' });
  rmSync(fileOf(blob));
  for (const tip of ['work', unrelated, 'f'.repeat(40), sha]) {
    await expect(repo.history.addedLines(from, tip, [])).rejects.toThrow(GitError);
    await expect(repo.history.fingerprint(from, tip)).rejects.toThrow(GitError);
  }
  expect(readdirSync(temporary)).toEqual([]);
});

test.runIf(process.platform === 'linux')(
  'a changed file of 200 MB is measured in less memory than it fills',
  async () => {
    const { git, inside } = await repository();
    const content = Buffer.alloc(200 * MB, `${'x'.repeat(63)}\n`);
    async function snapshot(...parents: string[]) {
      const blob = await git.text(['hash-object', '-w', '--stdin'], { input: content });
      const tree = await git.text(['mktree'], { input: Buffer.from(`100644 blob ${blob}\thuge\n`) });
      return git.text(['-c', 'user.name=A', '-c', 'user.email=a@b', 'commit-tree', '-m', 'huge', tree, ...parents]);
    }
    const from = await snapshot();
    for (const at of [0, 100 * MB, 199 * MB]) content.write('edited', at);
    const sha = await snapshot('-p', from);

    // Node cannot read the peak of a grandchild, so git gets a limit instead, and dies if it asks for more.
    write(inside('bin/git'), '#!/bin/sh\nulimit -v 102400\nPATH=${PATH#*:} exec git "$@"\n');
    const source = `
    import { readFileSync } from 'node:fs';
    import { Git, History } from ${JSON.stringify(new URL('index.ts', import.meta.url).href)};
    const [directory, ...range] = process.argv.slice(1);
    const history = new History(new Git(directory), {});
    const lines = await history.addedLines(...range, []);
    await history.fingerprint(...range);
    // Unlike maxRSS, this does not start at the size of the parent.
    const peak = /VmHWM:\\s*(\\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1] * 1024;
    console.log(JSON.stringify({ lines, peak }));`;
    const args = ['--import', 'tsx', '--input-type=module', '--eval', source, git.directory, from, sha];
    const env = { ...process.env, PATH: `${inside('bin')}:${process.env['PATH']}` };
    const { lines, peak } = JSON.parse(execFileSync(process.execPath, args, { env, encoding: 'utf8' }));
    expect(lines).toBe(3);
    expect(peak).toBeLessThan(200 * MB);
  },
  180_000,
);
