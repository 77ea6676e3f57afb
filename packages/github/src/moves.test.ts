import { expect, test } from 'vitest';
import { scenario } from './test/scenario.ts';

test('a repository that moves to another owner costs one redirect, and its pull requests are still found', async () => {
  const { forge, repo, github, statuses } = await scenario();
  await repo.commit('work', { files: { 'a.txt': '' }, message: 'Work' });
  await repo.createPull('ann', { title: 'Work', head: 'work', base: 'main' });
  repo.addLabel('ann', 2, 'bug');
  forge.renameRepository('acme/widgets', 'other/gadgets');

  await github.renameLabel('bug', 'kind: bug');
  expect([(await github.issue(1)).title, github.currentSlug]).toEqual(['First', 'other/gadgets']);
  expect(await github.pullsFrom('work')).toMatchObject([{ author: { login: 'ann' }, labels: ['kind: bug'] }]);
  expect(statuses().filter((status) => status === 301 || status === 307)).toEqual([307]);
});

test('an issue that is transferred and keeps its number takes no other with it', async () => {
  const { forge, repo, github } = await scenario();
  repo.createIssue('ann', { title: 'Second' });
  expect(repo.transferIssue(1, await forge.addRepository('acme/other'))).toBe(1);
  await expect(github.issue(1)).rejects.toMatchObject({ failure: 'gone' });
  expect([(await github.issue(2)).title, github.currentSlug]).toEqual(['Second', 'acme/widgets']);
});
