import { expect, test } from 'vitest';
import { GitHubRepository } from './repository.ts';
import { pass, scenario } from './test/scenario.ts';

test.each(['stage:ready', 'needs a/b?', '{50%} ✓'])('the label %s can be added, found and removed', async (name) => {
  const { repo, github } = await scenario();
  expect(await github.addLabel(1, name)).toEqual([name]);
  expect(await github.issues({ state: 'open', labels: name })).toMatchObject([{ number: 1 }]);
  await github.removeLabel(1, name);
  expect(repo.issue(1).labels).toEqual([]);
  await expect(github.removeLabel(1, name)).resolves.toBeUndefined();
});

test('a deleted account has an empty login, and a null body is empty', async () => {
  const { repo, github } = await scenario();
  repo.createIssue(null, { title: 'Orphan', body: null });
  expect(await github.issue(2)).toMatchObject({ author: { login: '' }, body: '' });
});

test('a pull request is found by its branch, and a second one is refused with the cause', async () => {
  const { repo, github } = await scenario();
  const pull = { title: 'Work', body: '', head: 'bot/issue-1', base: 'main' };
  const sha = await repo.commit(pull.head, { files: { 'a.txt': '' }, message: 'Work' });
  await github.createPull(pull);
  await expect(github.createPull(pull)).rejects.toThrow('A pull request already exists');
  await repo.merge('ann', 2);
  expect(await github.pullsFrom(pull.head)).toMatchObject([{ number: 2, merged: true, reportedHead: sha }]);
  expect(await github.pullsFrom('main')).toEqual([]);
});

test('an issue that was transferred to another repository is gone', async () => {
  const { forge, github } = await scenario();
  (await forge.addRepository('acme/other')).createIssue('ann', { title: 'Transferred' });
  const headers = { location: `${forge.apiUrl}/repos/acme/other/issues/1` };
  forge.intercept = ({ path }) => (path === `${github.path}/issues/1` ? { status: 301, headers } : undefined);
  await expect(github.issue(1)).rejects.toMatchObject({ failure: 'gone' });
});

test('an issue of a renamed repository is not gone', async () => {
  const { forge, github } = await scenario();
  const old = new GitHubRepository(github.client, 'acme/gadgets');
  forge.intercept = ({ path }) => {
    const location = forge.apiUrl + path.replace(old.path, github.path);
    return path.startsWith(old.path) ? { status: 301, headers: { location } } : undefined;
  };
  expect(await old.issue(1)).toEqual(await github.issue(1));
});

test('a new issue has its id and time, and says when it has been reopened', async () => {
  const { repo, github } = await scenario();
  const issue = await github.createIssue({ title: 'Part', body: 'Text', labels: ['bug'] });
  expect(issue).toMatchObject({ id: repo.issue(2).id, createdAt: Date.now(), labels: ['bug'], reopened: false });
  expect(await github.close(2, 'completed')).toMatchObject({ reopened: false });
  repo.editIssue('ann', 2, { state: 'open' });
  expect(await github.issue(2)).toMatchObject({ reopened: true });
});

test('recent issues come oldest first, without pull requests or the pages before them', async () => {
  const { forge, repo, github, statuses } = await scenario();
  for (const title of ['2', '3', '4']) repo.createIssue('ann', { title });
  pass(5500);
  for (const title of ['5', '6']) repo.createIssue('ann', { title });
  repo.editIssue('ann', 5, { state: 'closed' });
  await repo.commit('work', { files: { a: '' }, message: 'Work' });
  await repo.createPull('ann', { title: '7', head: 'work', base: 'main' });
  forge.conditions.maxPageSize = 2;
  expect(await github.issuesCreatedSince(Date.now())).toMatchObject([{ number: 5 }, { number: 6 }]);
  expect(statuses()).toEqual([200, 200]);
});

test('a pull request can be edited and closed', async () => {
  const { repo, github } = await scenario();
  await repo.commit('work', { files: { a: '' }, message: 'Work' });
  await github.createPull({ title: 'Work', body: 'Old', head: 'work', base: 'main' });
  expect(await github.editPull(2, { body: 'New' })).toMatchObject({ body: 'New', open: true });
  expect(await github.editPull(2, { state: 'closed' })).toMatchObject({ body: 'New', open: false });
});

test.each([
  ['subIssues', 'addSubIssue'],
  ['blockedBy', 'addBlockedBy'],
] as const)('%s are added by id and listed by number, where the server has them', async (list, add) => {
  const { forge, repo, github } = await scenario();
  const [second, third] = [repo.createIssue('ann', { title: '2' }), repo.createIssue('ann', { title: '3' })];
  await github[add](1, third.id);
  await github[add](1, second.id);
  await expect(github[add](1, second.id), 'a repeat').rejects.toMatchObject({ failure: 'refused', status: 422 });
  await expect(github[add](2, repo.issue(1).id), 'a cycle').rejects.toMatchObject({ status: 422 });
  expect(repo[list](1)).toEqual([3, 2]);
  expect(await github[list](1)).toEqual([3, 2]);

  repo.deleteIssue(3);
  forge.renameRepository(repo.slug, 'acme/gadgets');
  expect(await github[list](1)).toEqual([2]);

  repo.settings.hasSubIssues = false;
  await expect(github[list](1)).rejects.toMatchObject({ failure: 'gone' });
  await expect(github[add](1, second.id)).rejects.toMatchObject({ failure: 'gone' });
});
