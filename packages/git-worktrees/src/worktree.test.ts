import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Git, GitError } from '@org/git';
import { startForge } from '@org/local-forge';
import { afterAll, expect, test, vi } from 'vitest';
import { Clone, type Worktree } from './index.ts';

const root = mkdtempSync(join(tmpdir(), 'work trees '));
const forge = await startForge({ directory: join(root, 'forge') });
afterAll(async () => {
  await forge.close();
  rmSync(root, { recursive: true });
});

const repo = await forge.addRepository('acme/app', { files: { '.gitignore': 'built\n' }, defaultBranch: 'master' });
const base = await repo.commit('master', { files: { 'a file': 'a\n' }, message: 'Add a file' });

// Every test runs on an awkward clone: shallow, with spaces in its path, a held lock, and worktrees behind a symlink.
const origin = pathToFileURL(repo.gitDirectory).href;
await new Git(root).text(['clone', '--quiet', '--template=', '--depth=1', origin, 'the clone']);
writeFileSync(join(root, 'the clone/.git/config.lock'), '');
const home = join(root, 'link');
symlinkSync(mkdtempSync(join(root, 'real')), home);
const clone = new Clone({
  directory: join(root, 'the clone'),
  remoteName: 'origin',
  url: `${forge.url}/acme/app.git`,
  token: forge.addUser('bot'),
  identity: { name: 'bot', email: 'bot@example.com' },
});

let count = 0;
const next = () => clone.worktree(join(home, `issue-${++count}`), `orchestrator/issue-${count}`);
async function created() {
  const worktree = next();
  await worktree.ensure(base);
  return worktree;
}
const run = ({ directory }: Worktree, ...args: string[]) =>
  new Git(directory).text(['-c', 'user.name=Ann', '-c', 'user.email=ann@example.com', ...args]);
const write = ({ directory }: Worktree, name: string, text = 'changed\n') => writeFileSync(join(directory, name), text);
async function commitIn(worktree: Worktree, text: string) {
  write(worktree, 'a file', text);
  await run(worktree, 'commit', '--all', '--message=work');
  return run(worktree, 'rev-parse', 'HEAD');
}
const cleanAt = (head?: string) => ({ head, offBranch: false, dirty: [], ignored: [] });

/** The names that the disk, and then git, hold for a worktree and its stand-ins. */
async function traces({ directory }: Worktree) {
  const listed = (await clone.git.text(['worktree', 'list', '--porcelain'])).match(/(?<=^worktree ).*/gm) ?? [];
  const names = [...readdirSync(home), ...listed.map((path) => basename(path))];
  return names.filter((name) => name.split('.')[0] === basename(directory));
}
const once = ({ directory }: Worktree) => [basename(directory), basename(directory)];

test('many worktrees are created at once, each on its branch, with no stray branch', async () => {
  const branches = async () => (await clone.git.text(['branch', '--format=%(refname:short)'])).split('\n');
  const before = await branches();
  const worktrees = await Promise.all(Array.from({ length: 8 }, created));
  for (const worktree of worktrees) expect(await worktree.inspect()).toEqual(cleanAt(base));
  expect(new Set(await branches())).toEqual(new Set([...before, ...worktrees.map(({ branch }) => branch)]));
});

test('a detached worktree has no branch to be off, and one that exists is left as it is', async () => {
  const scratch = clone.worktree(join(home, 'new folder', 'scratch'));
  expect(await scratch.inspect()).toEqual(cleanAt());
  await scratch.ensure(base);
  write(scratch, 'notes');
  await scratch.ensure(base);
  expect(await scratch.inspect()).toEqual({ ...cleanAt(base), dirty: ['notes'] });
});

test.each(['deleted', 'emptied'])('a directory %s by hand is rebuilt from the branch', async (how) => {
  const worktree = await created();
  const work = await commitIn(worktree, 'work\n');
  rmSync(worktree.directory, { recursive: true });
  if (how === 'emptied') mkdirSync(worktree.directory);
  expect(await worktree.inspect()).toEqual(cleanAt(work));
  await worktree.ensure(base);
  expect([worktree.exists(), await worktree.inspect()]).toEqual([true, cleanAt(work)]);
  expect(await traces(worktree)).toEqual(once(worktree));
});

test('files that are no worktree are neither replaced nor removed', async () => {
  const worktree = next();
  mkdirSync(worktree.directory);
  write(worktree, 'notes');
  await expect(worktree.ensure(base)).rejects.toThrow('not empty');
  await worktree.remove();
  expect(readdirSync(worktree.directory)).toEqual(['notes']);
});

/** Runs `work` with a git that does not start the one command whose words include `step`. */
async function cutShortAt(step: string, work: () => Promise<void>) {
  const bin = mkdtempSync(join(root, 'bin'));
  const script = `#!/bin/sh\ncase "$*" in *" ${step} "*) exit 130 ;; esac\nPATH=\${PATH#*:} exec git "$@"\n`;
  writeFileSync(join(bin, 'git'), script, { mode: 0o755 });
  vi.stubEnv('PATH', `${bin}:${process.env['PATH']}`);
  await expect(work().finally(() => vi.unstubAllEnvs())).rejects.toThrow(GitError);
}

test.each(['worktree add', 'reset', 'update-ref', 'symbolic-ref', 'worktree move'])(
  'a creation cut short at %s leaves no worktree, and the next one completes',
  async (step) => {
    const worktree = next();
    await cutShortAt(step, () => worktree.ensure(base));
    expect(worktree.exists()).toBe(false);
    await worktree.ensure(base);
    expect([worktree.exists(), await worktree.inspect()]).toEqual([true, cleanAt(base)]);
    expect(await traces(worktree)).toEqual(once(worktree));
  },
);

test('a removal clears what a creation cut short left', async () => {
  const worktree = next();
  await cutShortAt('reset', () => worktree.ensure(base));
  await worktree.remove();
  expect(await traces(worktree)).toEqual([]);
});

test.each(['moving it aside', 'telling git'])('a removal cut short after %s is finished by the next', async (step) => {
  const worktree = await created();
  renameSync(worktree.directory, `${worktree.directory}.being-removed`);
  if (step === 'telling git') await clone.git.text(['worktree', 'remove', worktree.directory]);
  await worktree.remove();
  expect(await traces(worktree)).toEqual([]);
});

test("removal takes a worktree with a submodule, and spares the branch and a person's backup", async () => {
  const worktree = await created();
  await run(worktree, 'clone', '--quiet', origin, 'vendor');
  await run(worktree, 'add', 'vendor');
  const work = await commitIn(worktree, 'work\n');
  write(worktree, 'vendor/a file');
  expect((await worktree.inspect()).dirty).toEqual(['vendor']);
  mkdirSync(`${worktree.directory}.old`);
  await worktree.remove();
  expect(await traces(worktree)).toEqual([`${basename(worktree.directory)}.old`]);
  expect(await worktree.inspect()).toEqual(cleanAt(work));
});

test('a branch is deleted only at the proved tip, and not while it is checked out', async () => {
  const worktree = await created();
  const work = await commitIn(worktree, 'work\n');
  await worktree.deleteBranch(work);
  await worktree.remove();
  await expect(worktree.deleteBranch(base)).rejects.toThrow(GitError);
  expect(await worktree.inspect()).toEqual(cleanAt(work));
  await worktree.deleteBranch(work);
  expect(await worktree.inspect()).toEqual(cleanAt());
});

test('inspect gives odd file names as they are, and leaves out ignored files', async () => {
  const worktree = await created();
  const staged = ['two  spaces ', '# branch.head x', '"größe"'];
  const untracked = [' lead', 'line\nbreak', '-rf', '? 1 u'];
  for (const name of [...staged, ...untracked, 'built']) write(worktree, name);
  await run(worktree, 'add', '--', ...staged);
  await run(worktree, 'mv', 'a file', 'moved');
  const checkout = await worktree.inspect();
  expect(checkout).toMatchObject({ head: base, offBranch: false });
  expect(checkout.dirty.toSorted()).toEqual([...staged, ...untracked, 'a file', 'moved'].toSorted());
});

test('a rebase in progress is off the branch, with its conflicts', async () => {
  const worktree = await created();
  const theirs = await commitIn(worktree, 'theirs\n');
  await worktree.moveTo(base);
  await commitIn(worktree, 'ours\n');
  await expect(run(worktree, 'rebase', theirs)).rejects.toThrow(GitError);
  expect(await worktree.inspect()).toEqual({ head: theirs, offBranch: true, dirty: ['a file'], ignored: [] });
});

test('PIN-8 a worktree that git cannot read is not clean', async () => {
  const worktree = await created();
  write(worktree, '.git', 'gitdir: missing\n');
  await expect(worktree.inspect()).rejects.toThrow(GitError);
});

test('moving loses no edit', async () => {
  const worktree = await created();
  const work = await commitIn(worktree, 'work\n');
  write(worktree, 'a file');
  await expect(worktree.moveTo(base)).rejects.toThrow(GitError);
  expect(await worktree.inspect()).toEqual({ ...cleanAt(work), dirty: ['a file'] });
});

test('GIT-9 a reworded commit replaces the tip only if HEAD has not moved', async () => {
  const worktree = await created();
  const work = await commitIn(worktree, 'work\n');
  const reworded = await clone.history.reworded(work, 'docs: work (#2)');
  await expect(worktree.replaceTip(base, reworded)).rejects.toThrow(GitError);
  expect(await worktree.inspect()).toEqual(cleanAt(work));
  await worktree.replaceTip(work, reworded);
  expect(await worktree.inspect()).toEqual(cleanAt(reworded));
});

test('remote heads come with their commits, and only what moved is fetched', async () => {
  const worktree = await created();
  const work = await commitIn(worktree, 'pushed\n');
  await clone.remote.push('topic', work, undefined);
  await clone.track('topic', work);
  const heads = async () => Object.fromEntries(await clone.remoteHeads(['master', 'topic', 'none']));

  // A call that fetches nothing costs the same requests as one listing.
  forge.requests.length = 0;
  await clone.remote.heads(['master']);
  const listing = forge.requests.splice(0);
  expect(await heads()).toEqual({ master: base, topic: work });
  expect(forge.requests).toEqual(listing);

  const theirs = await repo.commit('topic', { files: { b: 'b' }, message: 'theirs' });
  for (const answer of await Promise.all([heads(), heads()])) expect(answer).toEqual({ master: base, topic: theirs });
  await worktree.moveTo(theirs);
  expect(existsSync(join(worktree.directory, 'b'))).toBe(true);
});

test.for(['--skip-worktree', '--assume-unchanged'])(
  'a file marked %s may hide edits, while it is there',
  async (flag) => {
    const worktree = await created();
    expect(await worktree.hidesEdits()).toBe(false);
    await run(worktree, 'update-index', flag, 'a file');
    expect(await worktree.hidesEdits()).toBe(true);
    rmSync(join(worktree.directory, 'a file'));
    expect(await worktree.hidesEdits()).toBe(false);
  },
);

test('deleting a branch that is a symbolic ref spares the branch that it names', async () => {
  const worktree = next();
  await clone.git.text(['branch', 'mine', base]);
  await clone.git.text(['symbolic-ref', `refs/heads/${worktree.branch}`, 'refs/heads/mine']);
  await worktree.deleteBranch(base);
  expect([await clone.history.resolve('mine'), (await worktree.inspect()).head]).toEqual([base, undefined]);
});
