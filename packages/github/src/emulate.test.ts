// The client against a GitHub that others wrote, so that it and the local forge cannot share a misreading.
//
// `emulate` does not serve these, which are tested against the local forge alone:
// - `subIssues`, `addSubIssue`, `blockedBy` and `addBlockedBy`;
// - `logTailOf`, `downloadTail` and the fallback of `checksOf` to Actions, since it has no way to make a workflow;
// - the commit statuses in `checksOf`, and the two feeds of comments in `ChangeFeed`;
// - ETags, the redirects of a rename or a transfer, and secondary limits;
// - the refusal of a second pull request for one branch, or of one with no commits.
// Unlike GitHub, it leaves pull requests out of the list of issues, and has an `opened` event.
import { createEmulator } from 'emulate';
import * as v from 'valibot';
import { expect, onTestFinished, test, vi } from 'vitest';
import { GitHubApp } from './app.ts';
import { ChangeFeed } from './change-feed.ts';
import { checksOf } from './ci.ts';
import { GitHubClient } from './client.ts';
import { fixedToken, type Credential } from './credential.ts';
import { GitHubRepository } from './repository.ts';
import { pass } from './test/scenario.ts';

const SLUG = 'acme/widgets';
const START = Date.parse('2030-01-01T00:00:00Z');
const PERMISSIONS = { issues: 'write', contents: 'read' };
const BOT = { login: 'bot', bot: false };
const ANN = { login: 'ann', bot: false };

const seed = {
  tokens: { 'token-of-bot': { login: 'bot' }, 'token-of-ann': { login: 'ann' } },
  github: {
    users: [{ login: 'bot' }, { login: 'ann' }],
    orgs: [{ login: 'acme', members: ['bot', 'ann'].map((login) => ({ login, role: 'admin' })) }],
    repos: [{ owner: 'acme', name: 'widgets', private: true }],
  },
};

/** A repository with issue 1, by ann. `github` acts as bot. The clock stands still until `pass` moves it. */
async function emulated(apps: object[] = []) {
  vi.useFakeTimers({ toFake: ['Date'], now: START });
  onTestFinished(() => void vi.useRealTimers());
  const emulator = await createEmulator({
    service: 'github',
    hostname: '127.0.0.1',
    port: 0,
    seed: { ...seed, github: { ...seed.github, apps } },
  });
  onTestFinished(() => emulator.close());
  const options = { apiUrl: `http://127.0.0.1:${new URL(emulator.url).port}`, paced: false, onPause() {} };
  const as = (credential: Credential) => new GitHubRepository(new GitHubClient({ ...options, credential }), SLUG);
  const [github, ann] = [as(fixedToken('token-of-bot')), as(fixedToken('token-of-ann'))];
  await ann.createIssue({ title: 'First', body: '', labels: [] });

  /** What only people and CI do. */
  const annSends = async (line: string, body: object) => {
    const [method, path] = line.split(' ');
    const headers = { authorization: 'Bearer token-of-ann', 'content-type': 'application/json' };
    const url = `${options.apiUrl}/repos/${SLUG}/${path}`;
    const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
    expect(response.ok, line).toBe(true);
    return response.json() as Promise<{ id: number }>;
  };
  const openPull = (head: string) => github.createPull({ title: 'Work', body: 'Closes #1', head, base: 'main' });
  return { emulator, options, as, github, ann, annSends, openPull };
}

/** Stands in for a list that is not served, so that the rest of a method can run. */
function withEmptyList({ client }: GitHubRepository, name: string) {
  const pages = client.pages.bind(client);
  client.pages = async function* (path, ...rest) {
    yield* path.includes(name) ? [[]] : pages(path, ...rest);
  };
}

const numbers = (rows: readonly { number: number }[]) => rows.map(({ number }) => number);

test('the account and the repository', async () => {
  const { github } = await emulated();
  expect(await github.client.viewer()).toEqual(BOT);
  expect(await github.describe()).toMatchObject({ id: expect.any(Number), private: true });
  expect(github.currentSlug).toBe(SLUG);
  await expect(new GitHubRepository(github.client, 'acme/none').describe()).rejects.toMatchObject({ failure: 'gone' });
});

test('issues are made, read, filtered, closed and reopened', async () => {
  const { github, annSends } = await emulated();
  expect(await github.issue(1)).toMatchObject({ author: ANN, body: '', locked: false, commentCount: 0, isPull: false });
  pass(5000);
  const issue = await github.createIssue({ title: 'Grüße 🎉', body: 'a\r\nb', labels: ['workflow:ready'] });
  expect(issue).toMatchObject({ number: 2, title: 'Grüße 🎉', body: 'a\r\nb', open: true, createdAt: START + 5000 });
  expect(await github.issue(2)).toEqual(issue);

  expect(numbers(await github.issues({ state: 'open' }))).toEqual([1, 2]);
  expect(numbers(await github.issues({ state: 'all', labels: 'workflow:ready' }))).toEqual([2]);
  expect(numbers(await github.issuesCreatedSince(START + 5000))).toEqual([2]);

  pass(5000);
  expect(await github.close(2, 'not_planned')).toMatchObject({ open: false, reopened: false, closedAt: Date.now() });
  expect(numbers(await github.issues({ state: 'closed' }))).toEqual([2]);
  expect(numbers(await github.issues({ state: 'all', since: new Date().toISOString() }))).toEqual([2]);
  await annSends('PATCH issues/2', { state: 'open' });
  expect(await github.issue(2)).toMatchObject({ open: true, reopened: true, closedAt: undefined });
  await expect(github.issue(99)).rejects.toMatchObject({ failure: 'gone', status: 404 });
});

test.each(['workflow:ready', 'needs a/b?', '{50%} ✓'])('the label %s, from its making to its removal', async (name) => {
  const { github, ann } = await emulated();
  const definition = { name, color: '0e8a16', description: 'Ours' };
  await github.createLabel(definition);
  await expect(github.createLabel(definition)).rejects.toMatchObject({ failure: 'refused', status: 422 });
  expect(await github.labels()).toContain(name);

  await ann.addLabel(1, 'paused');
  expect(await github.addLabel(1, name)).toEqual(['paused', name]);
  await github.removeLabel(1, name);
  await github.removeLabel(1, name);
  expect(await github.events(1)).toMatchObject([
    { event: 'opened' },
    { event: 'labeled', label: 'paused', actor: ANN, createdAt: START },
    { event: 'labeled', label: name, actor: BOT },
    { event: 'unlabeled', label: name, actor: BOT },
  ]);

  await github.addLabel(1, name);
  await github.renameLabel(name, 'renamed');
  expect((await github.issue(1)).labels).toEqual(['paused', 'renamed']);
});

test('a comment is made, read, edited and deleted', async () => {
  const { github } = await emulated();
  const made = await github.createComment(1, '<!--state {"a":"é"}-->');
  expect(made).toMatchObject({ body: '<!--state {"a":"é"}-->', author: BOT, createdAt: START });
  pass(2000);
  const edited = await github.updateComment(made.id, 'Edited');
  expect(edited).toEqual({ ...made, body: 'Edited', updatedAt: START + 2000 });
  expect([await github.comment(made.id), await github.comments(1)]).toEqual([edited, [edited]]);

  await github.deleteComment(made.id);
  await github.deleteComment(made.id);
  await expect(github.comment(made.id)).rejects.toMatchObject({ failure: 'gone' });
  await expect(github.createComment(1, '')).rejects.toMatchObject({ failure: 'refused', status: 422 });
});

test('a list is read across its pages, up to its limit', async () => {
  const { github } = await emulated();
  const bodies = Array.from({ length: 101 }, (_, index) => `Comment ${index}`);
  for (const body of bodies) await github.createComment(1, body);
  expect((await github.comments(1)).map(({ body }) => body)).toEqual(bodies);
  await expect(github.comments(1, 100)).rejects.toMatchObject({ failure: 'too_large' });
});

test('pull requests are opened, found by branch, edited, closed and merged', async () => {
  const { github, annSends, openPull } = await emulated();
  const pull = await openPull('bot/issue-1');
  expect(pull).toMatchObject({ number: 2, branch: 'bot/issue-1', base: 'main', fromFork: false, author: BOT });
  expect(pull.reportedHead).toMatch(/^[\da-f]{40}$/);
  expect(await github.pull(2)).toEqual(pull);
  await openPull('bot/issue-10');

  expect(await github.editPull(3, { body: 'New' })).toMatchObject({ body: 'New', open: true });
  expect(await github.editPull(3, { state: 'closed' })).toMatchObject({ body: 'New', open: false, merged: false });
  expect(numbers(await github.openPullsOnto('main'))).toEqual([2]);
  expect(await github.openPullsOnto('bot/issue-1')).toEqual([]);
  await annSends('PUT pulls/2/merge', {});
  expect(await github.pullsFrom('bot/issue-1')).toMatchObject([{ number: 2, open: false, merged: true }]);
});

test('a review comes with its inline comments, and a draft has no time', async () => {
  const { github, annSends, openPull } = await emulated();
  const { reportedHead } = await openPull('work');
  const comments = [{ path: 'README.md', position: 1, body: 'Why?' }];
  const { id } = await annSends('POST pulls/2/reviews', { event: 'REQUEST_CHANGES', body: 'No', comments });
  await github.client.write({ method: 'POST', url: `${github.path}/pulls/2/reviews`, body: {} }, v.unknown());
  expect(await github.reviews(2)).toMatchObject([
    { id, author: ANN, body: 'No', state: 'CHANGES_REQUESTED', commit: reportedHead, submittedAt: START },
    { author: BOT, state: 'PENDING', submittedAt: undefined },
  ]);
  expect(await github.inlineComments(2)).toMatchObject([
    { reviewId: id, author: ANN, path: 'README.md', body: 'Why?' },
  ]);
});

test('the newest run of each check counts', async () => {
  const { github, annSends, openPull } = await emulated();
  const { reportedHead: sha } = await openPull('work');
  const output = { title: '1 failed', summary: 'See the log.' };
  for (const run of [
    { name: 'test', status: 'completed', conclusion: 'cancelled' },
    { name: 'test', status: 'completed', conclusion: 'success' },
    { name: 'lint', status: 'completed', conclusion: 'failure', output },
    { name: 'deploy', status: 'in_progress' },
  ]) {
    await annSends('POST check-runs', { head_sha: sha, ...run });
  }
  expect(await checksOf(github, sha), 'with statuses that cannot be read').toBe('forbidden');

  withEmptyList(github, '/status');
  expect(await checksOf(github, sha)).toMatchObject([
    { name: 'test', state: 'passed' },
    { name: 'lint', state: 'failed', summary: '1 failed\nSee the log.' },
    { name: 'deploy', state: 'pending' },
  ]);
});

test('the feeds of issues and pull requests name what changed, once', async () => {
  const { github, ann, openPull } = await emulated();
  withEmptyList(github, '/comments?');
  await openPull('work');
  const feed = new ChangeFeed(github);
  const changedBy = async (change?: () => Promise<unknown>) => {
    pass(60_000);
    await change?.();
    return [...(await feed.poll()).numbers];
  };
  expect(await changedBy()).toEqual([]);
  expect(await changedBy(() => ann.addLabel(1, 'bug'))).toEqual([1]);
  expect(await changedBy(() => ann.editPull(2, { body: 'Edited' }))).toEqual([2]);
  expect(await changedBy()).toEqual([]);
});

test('an App signs in, finds its installation, writes as its bot and renews its token', async () => {
  const installations = [{ installation_id: 9, account: 'acme' }];
  const { emulator, options, as } = await emulated([
    { app_id: 7, slug: 'tidy', name: 'Tidy', permissions: PERMISSIONS, installations },
  ]);
  const tokens: string[] = [];
  const privateKey = emulator.generatedSecrets[0]!.value;
  const app = new GitHubApp({ ...options, appId: '7', privateKey, onToken: (token) => tokens.push(token) });
  const credential = app.installation([SLUG]);
  const github = as(credential);

  const account = { login: 'tidy[bot]', bot: true };
  expect(await github.client.viewer()).toEqual(account);
  expect(await credential.permissions?.(SLUG)).toEqual(PERMISSIONS);
  expect((await github.createComment(1, 'Hello')).author).toEqual(account);
  const first = await credential.token();
  credential.discard?.(first);
  expect(await github.comments(1)).toHaveLength(1);
  expect(await credential.token()).not.toBe(first);
  expect(tokens).toContain(first);
  await expect(app.installation([SLUG], 10).token()).rejects.toMatchObject({ failure: 'unauthorized' });
});

test('sub-issues and dependencies are gone, as on a server that has none', async () => {
  const { github } = await emulated();
  const { id } = await github.createIssue({ title: 'Part', body: '', labels: [] });
  for (const [list, add] of [
    ['subIssues', 'addSubIssue'],
    ['blockedBy', 'addBlockedBy'],
  ] as const) {
    await expect(github[list](1)).rejects.toMatchObject({ failure: 'gone' });
    await expect(github[add](1, id)).rejects.toMatchObject({ failure: 'gone' });
  }
});
