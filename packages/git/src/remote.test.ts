import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startForge, type Fate } from '@org/local-forge';
import { afterAll, afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { Git, GitError, History, Remote } from './index.ts';

const root = mkdtempSync(join(tmpdir(), 'remote '));
const forge = await startForge({ directory: join(root, 'forge') });
afterAll(async () => {
  await forge.close();
  rmSync(root, { recursive: true });
});
afterEach(() => {
  forge.intercept = undefined;
  vi.unstubAllEnvs();
});

const repo = await forge.addRepository('acme/app', { files: { a: 'a' } });
const token = forge.addUser('bot');
const url = `${forge.url}/acme/app.git`;
// It borrows its objects, as a clone made with --reference does.
await new Git(root).text(['clone', '--quiet', '--template=', '--shared', repo.gitDirectory, 'clone']);
const git = new Git(join(root, 'clone'));
await git.text(['remote', 'set-url', 'origin', url]);
const remote = new Remote(git, url, token);
const history = new History(git, { name: 'bot', email: 'bot@example.com' });

const base = await git.text(['rev-parse', 'HEAD']);
const [one, two] = await Promise.all([history.squashed(base, base, 'one'), history.squashed(base, base, 'two')]);
const foreignPush = (branch: string) => repo.commit(branch, { files: { b: branch }, message: 'theirs' });
const onPush = (fate: () => Promise<Fate | undefined> | Fate) => {
  forge.intercept = ({ write }) => (write ? fate() : undefined);
};

test('lists the branches that exist, and fetches them', async () => {
  const sha = await foreignPush('a/b');
  expect(Object.fromEntries(await remote.heads(['main', 'a/b', 'none']))).toEqual({ main: base, 'a/b': sha });
  await remote.fetch(['+refs/heads/a/b:refs/remotes/origin/a/b']);
  expect(await history.resolve('origin/a/b')).toBe(sha);
});

test('GIT-3 a push creates, rewrites and deletes a branch, each under its lease', async () => {
  for (const [sha, lease] of [[one], [two, one], [two, one], [undefined, two], [undefined, two]]) {
    expect(await remote.push('ours', sha, lease)).toEqual({ kind: 'pushed' });
    expect(await repo.head('ours')).toBe(sha);
  }
});

test('GIT-3 so does a push of a ref that is no branch', async () => {
  const ref = 'refs/orchestrator/x/y';
  await foreignPush('refs/orchestrator/z');
  expect(await remote.refTip('refs/orchestrator/z'), 'a branch whose name ends the same way').toBeUndefined();
  for (const [sha, lease] of [[one], [two, one], [undefined, two]]) {
    expect(await remote.pushRef(ref, sha, base)).toEqual({ kind: 'moved' });
    expect(await remote.pushRef(ref, sha, lease)).toEqual({ kind: 'pushed' });
    expect(await remote.refTip(ref)).toBe(sha);
  }
});

test('GIT-3 a foreign push is never overwritten', async () => {
  const theirs = await foreignPush('shared');
  for (const [sha, lease] of [[one], [one, base], [undefined, base]]) {
    expect(await remote.push('shared', sha, lease)).toEqual({ kind: 'moved' });
  }
  expect(await repo.head('shared')).toBe(theirs);
});

test('GIT-3 nor is one that arrives in the middle of ours', async () => {
  let theirs;
  onPush(async () => void (theirs = await foreignPush('raced')));
  expect(await remote.push('raced', one, undefined)).toEqual({ kind: 'moved' });
  expect(await repo.head('raced')).toBe(theirs);
});

test('GIT-3 a lost answer is settled by reading the remote', async () => {
  onPush(() => ({ drop: 'before' }));
  await expect(remote.push('lost', one, undefined)).rejects.toThrow(GitError);
  onPush(() => ({ drop: 'after' }));
  expect(await remote.push('lost', one, undefined)).toEqual({ kind: 'pushed' });
  expect(await repo.head('lost')).toBe(one);
});

test('a refusal names its cause, without the token, and an outage is no refusal', async () => {
  const hooks = join(repo.gitDirectory, 'hooks');
  mkdirSync(hooks, { recursive: true });
  writeFileSync(join(hooks, 'pre-receive'), `#!/bin/sh\necho "${token} must sign"\nexit 1\n`, { mode: 0o755 });
  onTestFinished(() => rmSync(join(hooks, 'pre-receive')));
  const push = () => remote.push('refused', one, undefined);
  expect(await push()).toEqual({ kind: 'refused', cause: expect.stringContaining('*** must sign') });
  onPush(() => ({ status: 403 }));
  expect(await push()).toEqual({ kind: 'refused', cause: expect.stringContaining('403') });
  onPush(() => ({ status: 502 }));
  await expect(push()).rejects.toThrow('502');
});

test('GIT-1 a wrong token fails without a prompt', async () => {
  await expect(new Remote(git, url, 'expired').heads(['main'])).rejects.toThrow('Authentication failed');
});

test('GIT-2 while git talks, the token is in no argument, and there is no file for a kill to leave', async () => {
  const temporary = mkdtempSync(join(root, 'tmp'));
  vi.stubEnv('TMPDIR', temporary);
  let seen;
  forge.intercept = ({ login }) => {
    const commands = execFileSync('ps', ['-Aww', '-o', 'args='], { encoding: 'utf8' }).split('\n');
    const ours = commands.filter((command) => command.includes(url)).join('\n');
    seen = { login, runs: ours.includes('ls-remote'), showsToken: ours.includes(token), files: readdirSync(temporary) };
    return undefined;
  };
  await remote.heads(['main']);
  expect(seen).toEqual({ login: 'bot', runs: true, showsToken: false, files: [] });
});

test('GIT-2 a redirect is not followed, since the token would go along', async () => {
  await forge.addRepository('other/place', { files: { a: 'a' } });
  const location = `${forge.url}/other/place.git/info/refs?service=git-upload-pack`;
  forge.intercept = ({ path }) => (path.startsWith('/acme/') ? { status: 302, headers: { location } } : undefined);
  await expect(remote.heads(['main'])).rejects.toThrow('302');
  expect(forge.requests.filter(({ path }) => path.startsWith('/other/'))).toEqual([]);
});

async function configure(key: string, value: string) {
  await git.text(['config', key, value]);
  onTestFinished(async () => void (await git.text(['config', '--unset', key])));
}

test.each([
  [`url.${forge.url}/other/.insteadOf`, `${forge.url}/acme/`],
  [`url.${forge.url}/other/.pushInsteadOf`, `${forge.url}/acme/`],
  [`remote.${url}.pushurl`, `${forge.url}/other/app.git`],
  [`http.${forge.url}.proxy`, forge.url],
  ['http.sslVerify', 'false'],
  ['include.path', join(root, 'included')],
])('GIT-2 nothing is sent from a clone with unsafe setting %#', async (key, value) => {
  writeFileSync(join(root, 'included'), '[http]\nsslVerify = false\n');
  await configure(key, value);
  const before = forge.requests.length;
  await expect(remote.push('unsafe', one, undefined)).rejects.toThrow('could send the token elsewhere');
  expect(forge.requests).toHaveLength(before);
});

test('GIT-2 harmless settings pass, and no credential helper is given the token', async () => {
  await configure('http.postBuffer', '524288000');
  await configure(`credential.${forge.url}.helper`, `store --file '${join(root, 'stored')}'`);
  expect((await remote.heads(['main'])).get('main')).toBe(base);
  expect(readdirSync(root)).not.toContain('stored');
});
