import { expect, test } from 'vitest';
import { GitHubApp } from './app.ts';
import { GitHubClient } from './client.ts';
import { GitHubRepository } from './repository.ts';
import { pass, scenario } from './test/scenario.ts';

const MINUTE = 60_000;

async function asApp({ slugs = ['acme/widgets'], id = undefined as number | undefined, wrongKey = false } = {}) {
  const base = await scenario();
  const app = base.forge.addApp('robot');
  app.install('acme');
  const heard: string[] = [];
  const transport = { apiUrl: base.forge.apiUrl, paced: false, onPause() {} };
  const { privateKey } = wrongKey ? base.forge.addApp('other') : app;
  const signer = new GitHubApp({ ...transport, appId: String(app.id), privateKey, onToken: (one) => heard.push(one) });
  const client = new GitHubClient({ ...transport, credential: signer.installation(slugs, id) });
  return { ...base, app, heard, github: new GitHubRepository(client, 'acme/widgets') };
}

test('an App is <slug>[bot], and writes as that', async () => {
  const { github } = await asApp();
  const self = { login: 'robot[bot]', bot: true };
  expect([await github.client.viewer(), (await github.createComment(1, 'Hello')).author]).toEqual([self, self]);
});

test('one token serves until shortly before it ends, and the next one costs one full read', async () => {
  const { app, github, heard, statuses } = await asApp();
  await Promise.all([github.issue(1), github.labels(), github.comments(1)]);
  pass(50 * MINUTE);
  statuses();
  await github.issue(1);
  expect([app.tokens.length, statuses()]).toEqual([1, [304]]);

  pass(6 * MINUTE);
  await github.issue(1);
  await github.issue(1);
  expect([app.tokens.length, statuses()]).toEqual([2, [200, 201, 200, 304]]);
  expect(heard).toEqual(expect.arrayContaining(app.tokens));
});

test('requests that meet a 401 together share one new token, and a write lands once', async () => {
  const { app, github, repo } = await asApp();
  await github.issue(1);
  app.expireTokens();
  await Promise.all([github.createComment(1, 'Once'), github.issue(1), github.labels()]);
  expect([app.tokens.length, repo.comments(1).length]).toEqual([2, 1]);
});

test('a second 401 is final', async () => {
  const { app, forge, github } = await asApp();
  forge.intercept = ({ path }) => (path.endsWith('/issues/1') ? { status: 401 } : undefined);
  await expect(github.issue(1)).rejects.toMatchObject({ failure: 'unauthorized' });
  expect(app.tokens).toHaveLength(2);
});

test('the installation is found by any of its repositories', async () => {
  const { github } = await asApp({ slugs: ['acme/missing', 'acme/widgets'] });
  expect((await github.issue(1)).title).toBe('First');
});

test.each([
  [{ wrongKey: true }, 'GITHUB_APP_PRIVATE_KEY_FILE'],
  [{ slugs: ['acme/missing'] }, 'not installed on acme/missing'],
  [{ id: 7 }, 'GITHUB_APP_INSTALLATION_ID'],
])('with %j no issue passes for deleted, and the fix is named', async (options, fix) => {
  const { github } = await asApp(options);
  await expect(github.issue(1)).rejects.toMatchObject({
    failure: 'unauthorized',
    message: expect.stringContaining(fix),
  });
});
