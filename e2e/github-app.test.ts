import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commit, report, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { actAsApp, atWrite, inTurn, STRAIGHT_THROUGH, worldWith } from './setup.ts';

const everythingSaid = (world: World) =>
  JSON.stringify([
    [1, 2].map((number) => world.repo.comments(number)),
    world.repo.pulls(),
    world.events(),
    readFileSync(world.path('logs/orchestrator.log'), 'utf8'),
  ]);

test('an App takes an issue to done as its bot, and knows its own comments after a restart', async () => {
  const world = await worldWith();
  actAsApp(world);
  const issue = world.file();
  await world.settle();
  expect([issue.labels, issue.pull.author, issue.pings.length]).toEqual([['in_review'], 'orchestrator[bot]', 1]);
  await issue.merge();
  await world.settle();
  expect([issue.labels, issue.runStages]).toEqual([['done'], STRAIGHT_THROUGH]);
  expect(world.forge.requests.filter(({ path }) => path === '/user')).toEqual([]);
});

test('no token that was minted, and no part of the key, is ever repeated', async () => {
  const world = await worldWith();
  const app = actAsApp(world);
  const keyLine = app.privateKey.split('\n')[3]!;
  atWrite(world, /issues\/1\/labels/, () => app.expireTokens());
  world.agents.script = inTurn('implementing', async (call) => {
    await commit(call, 'feat: x');
    return report(`Found ${app.tokens.join(' and ')} and ${keyLine}.`);
  });
  world.file();
  await world.settle();
  expect(everythingSaid(world)).toContain('Found *** and *** and ***.');
  for (const secret of [...app.tokens, keyLine]) expect(everythingSaid(world)).not.toContain(secret);
});

test('repositories of one installation share a token, and one without the App stops no other', async () => {
  const world = await worldWith();
  const app = actAsApp(world);
  app.install('beta');
  const slugs = ['acme/lib', 'beta/app', 'gamma/app'];
  for (const slug of slugs) await world.addRepository(slug);
  const REPOS = ['acme/app', ...slugs].map((slug) => `${slug}|${world.cloneOf(slug)}|main`).join(';');
  const { code, stderr } = await world.start(['serve', '--once'], { REPOS }).exited;
  expect([code, app.tokens.length, stderr.match(/Serving/g)?.length]).toEqual([1, 2, 3]);
  expect(stderr.match(/ERROR.*/g)).toEqual([expect.stringContaining('not installed on gamma/app. Install it')]);
});

test("a given installation is used as it is, and another App's key gets one line", async () => {
  const world = await worldWith();
  const app = actAsApp(world);
  await world.settle({ GITHUB_APP_INSTALLATION_ID: String(app.install('acme')) });
  expect(world.forge.requests.filter(({ path }) => path.endsWith('/installation'))).toEqual([]);

  const { code, stderr } = await world.start(['serve'], { GITHUB_APP_ID: String(world.forge.addApp('x').id) }).exited;
  expect([code, stderr.match(/.+/g)]).toEqual([1, [expect.stringMatching(/rejected the key .* GITHUB_APP_ID/)]]);
});

test('bad App settings are reported with the others, each with its fix, and no token stands in', async () => {
  const world = await worldWith();
  const app = actAsApp(world);
  writeFileSync(join(world.clone, 'app.pem'), app.privateKey);
  symlinkSync(join(world.clone, 'app.pem'), world.path('link.pem'));
  writeFileSync(world.path('cut.pem'), app.privateKey.slice(0, 500));
  const KEY = 'GITHUB_APP_PRIVATE_KEY_FILE';
  const cases: [Record<string, string>, RegExp][] = [
    [{ GITHUB_APP_ID: '' }, /GITHUB_APP_ID is not set.* Set it to the App ID/],
    [{ GITHUB_APP_ID: 'my app' }, /GITHUB_APP_ID is "my app".* Set it to the App ID/],
    [{ GITHUB_APP_INSTALLATION_ID: 'acme' }, /INSTALLATION_ID is "acme"\. Set it to a whole number/],
    [{ [KEY]: '' }, /KEY_FILE is not set.* Generate a private key/],
    [{ [KEY]: world.path('none.pem') }, /none\.pem does not exist\. Generate/],
    [{ [KEY]: world.path('cut.pem') }, /cut\.pem is not an RSA private key.* Generate/],
    [{ [KEY]: world.path('link.pem') }, /link\.pem is inside the clone.* Move it outside/],
    [{ [KEY]: app.privateKey }, /KEY_FILE holds a key, not a path\. Save/],
  ];
  for (const [settings, problem] of cases) {
    const { code, stderr } = await world.start(['serve'], { ...settings, DECOMPOSE: 'nope' }).exited;
    const expected = [expect.stringMatching(problem), expect.stringContaining('DECOMPOSE')];
    expect([code, stderr.match(/.+/g)?.slice(1)]).toEqual([1, expected]);
  }
  expect(world.forge.requests).toEqual([]);
});
