import { expect, test } from 'vitest';
import { GitHubRepository } from './repository.ts';
import { scenario } from './test/scenario.ts';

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
