import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { startForge } from '@org/local-forge';
import { BOT, Daemon } from '@org/testing';
import { expect, test } from 'vitest';
import { cli, pollsOf, worldWith, writesOf } from './setup.ts';

const linesOf = (text: string) => text.trimEnd().split('\n');

test('TICK-10 D10 D20 bad settings are reported together, each with its fix, and nothing is contacted', async () => {
  const world = await worldWith();
  const { code, stderr } = await world.start(['serve'], {
    ALLOWED_ISSUE_AUTHORS: ' , ',
    TARGET_REPO_ROOT: world.path('home'),
    REPO: 'acme/app',
    GITHUB_TOKEN: '',
    GITHUB_API_URL: 'http://forge.invalid',
    POLL_INTERVAL: '10s',
    DECOMPOSE: 'nope',
    MAX_PARALLEL_ISSUES_GLOBAL: '0',
    VERIFY_COMMANDS: 'echo "a; b',
    DEV_AGENT: 'gpt',
    PASS_ENV: 'DATABASE_URL,GITHUB_TOKEN',
    ORCHESTRATOR_PLUGINS: world.path('missing.mjs'),
  }).exited;

  expect(code).toBe(1);
  expect(linesOf(stderr).slice(1).toSorted()).toEqual(
    [
      /^- \/.*home is not the top of a git checkout.* TARGET_REPO_ROOT/,
      /^- ALLOWED_ISSUE_AUTHORS is ","\. Set it to GitHub logins/,
      /^- DECOMPOSE is "nope"\. Set it to on or off\.$/,
      /^- DEV_AGENT: "gpt" is not an agent backend\. Use one of claude, codex/,
      /^- GITHUB_API_URL is .*unencrypted\. Set it to an https/,
      /^- MAX_PARALLEL_ISSUES_GLOBAL is "0"\. Set it to a whole number, 1 or more\.$/,
      /^- PASS_ENV is .*not a GitHub token's/,
      /^- POLL_INTERVAL is "10s"\. Set it to a number of seconds/,
      /^- The plugin .*missing\.mjs cannot be loaded.* ORCHESTRATOR_PLUGINS/,
      /^- There is no GitHub token for acme\/app\. Export GITHUB_TOKEN, or save the token in .*\.config\/acme\/app\/token/,
      /^- VERIFY_COMMANDS is .*a quote is not closed\. Set it to/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(world.forge.requests).toEqual([]);
});

test('TICK-10 --help needs no valid settings, and bad arguments exit 2', async () => {
  const world = await worldWith({ settings: { ALLOWED_ISSUE_AUTHORS: '', POLL_INTERVAL: 'x' } });
  expect(await world.start(['serve', '--help']).exited).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('--once'),
  });
  expect(await world.start(['--version']).exited).toMatchObject({ code: 0, stderr: '' });
  for (const args of [['srve'], ['serve', '--onec'], ['serve', '--log-level', 'loud'], ['serve', '--once', 'now']]) {
    expect(await world.start(args).exited).toMatchObject({ code: 2, stderr: expect.stringContaining('--help') });
  }
});

test('a missing agent binary gets one line', async () => {
  const world = await worldWith({ settings: { CLAUDE_BIN: 'no-such-claude' } });
  const { code, stderr } = await world.start().exited;
  expect([code, linesOf(stderr).slice(1)]).toEqual([
    1,
    ['- The agent executable "no-such-claude" was not found. Install it, or set CLAUDE_BIN to its path.'],
  ]);
});

test('a bad token gets one line', async () => {
  const world = await worldWith({ settings: { GITHUB_TOKEN: 'not-a-real-token' } });
  const { code, stderr } = await world.start().exited;
  expect([code, linesOf(stderr)]).toEqual([
    1,
    [expect.stringMatching(/acme\/app: GitHub rejected the token .* GITHUB_TOKEN/)],
  ]);
});

test('an unreachable server gets one line, and a running daemon carries on once it is back', async () => {
  const world = await worldWith();
  const gone = await startForge({ directory: world.path('gone') });
  await gone.close();
  const { code, stderr } = await world.start(['serve', '--once'], { GITHUB_API_URL: gone.apiUrl }).exited;
  expect([code, linesOf(stderr)]).toEqual([
    1,
    [expect.stringMatching(/127\.0\.0\.1:\d+ cannot be reached .* GITHUB_API_URL/)],
  ]);

  const issue = world.file();
  let refused = 0;
  world.forge.intercept = () => (refused++ < 3 ? { status: 503 } : undefined);
  const daemon = world.start();
  await world.until(() => issue.pings.length > 0);
  expect(daemon.stderr.match(/ERROR/g)).toHaveLength(1);
});

test('TICK-1 each repository has its own remote, base and token, and one that fails stops no other', async () => {
  const world = await worldWith({ settings: { GITHUB_TOKEN: undefined } });
  const [lib] = await Promise.all([world.addRepository('acme/lib'), world.addRepository('acme/locked')]);
  await lib.commit('develop', { files: { 'develop.txt': 'x' }, message: 'Start develop' });
  await world.git(world.cloneOf('acme/lib'), 'remote', 'rename', 'origin', 'upstream');
  const tokens = { app: world.token, lib: world.forge.addUser('lib-bot'), locked: 'a-revoked-token' };
  for (const [name, token] of Object.entries(tokens)) {
    mkdirSync(world.path(`home/.config/acme/${name}`), { recursive: true });
    writeFileSync(world.path(`home/.config/acme/${name}/token`), `${token}\n`);
  }
  world.settings['REPOS'] =
    `acme/locked|${world.cloneOf('acme/locked')}|main; acme/app|${world.clone}|main\n acme/lib | ${world.cloneOf('acme/lib')} | develop | upstream | 2`;
  const [inApp, inLib] = [world.file(), world.file({ repo: lib })];

  const { code, stderr } = await world.start(['serve', '--once']).exited;
  expect([code, stderr.match(/ERROR.*/g)]).toEqual([
    1,
    [expect.stringContaining('acme/locked: GitHub rejected the token')],
  ]);
  expect([inApp.labels, inLib.labels]).toEqual([['in_review'], ['in_review']]);
  expect([inApp.pull, inLib.pull]).toMatchObject([
    { base: 'main', author: BOT },
    { base: 'develop', author: 'lib-bot' },
  ]);
  expect(await world.git(world.cloneOf('acme/lib'), 'rev-parse', 'upstream/develop')).toBe(await lib.head('develop'));
});

test('D10 TICK-2 the repository and base come from the clone, whose remote may be SSH and out of date', async () => {
  const world = await worldWith({ defaultBranch: 'master' });
  await world.git(world.clone, 'remote', 'set-url', 'origin', 'git@127.0.0.1:acme/app.git');
  const base = await world.repo.commit('master', { files: { 'new.txt': 'x' }, message: 'Move the base' });
  const issue = world.file();
  await world.settle();
  expect(issue.pull.base).toBe('master');
  expect(await world.git(issue.worktree, 'rev-parse', 'HEAD~1')).toBe(base);
});

test('OBS-7 an installed copy reads its own .env, under the environment, and skips a token there', async () => {
  const world = await worldWith({
    settings: { ORCHESTRATOR_SKIP_DOTENV: undefined, ALLOWED_ISSUE_AUTHORS: undefined },
  });
  cpSync(dirname(cli), world.path('installed/dist'), { recursive: true });
  symlinkSync(join(dirname(cli), '../node_modules'), world.path('installed/node_modules'));
  writeFileSync(world.path('installed/package.json'), '{ "type": "module" }');
  mkdirSync(world.path('home/.config/orchestrator'), { recursive: true });
  writeFileSync(
    world.path('home/.config/orchestrator/.env'),
    `POLL_INTERVAL=bad\nALLOWED_ISSUE_AUTHORS=me\nGITHUB_TOKEN=${world.token}\n`,
  );
  writeFileSync(join(world.clone, '.env'), 'DECOMPOSE=bad\n');

  const env = { ...world.settings, GITHUB_TOKEN: undefined };
  const { stderr } = spawnSync(process.execPath, [world.path('installed/dist/orchestrator.js'), 'serve'], {
    cwd: world.clone,
    env,
    encoding: 'utf8',
  });
  expect(linesOf(stderr)).toEqual([
    expect.stringContaining('line 3: GITHUB_TOKEN is ignored'),
    'orchestrator cannot start:',
    expect.stringContaining('There is no GitHub token'),
  ]);
});

test('OBS-7 a token file inside the clone is refused', async () => {
  const world = await worldWith({ settings: { GITHUB_TOKEN: undefined } });
  writeFileSync(join(world.clone, 'token'), world.token);
  const { code, stderr } = await world.start(['serve'], { ORCHESTRATOR_TOKEN_FILE: 'token' }).exited;
  expect([code, stderr, writesOf(world)]).toEqual([1, expect.stringContaining('is inside the clone'), []]);
});

test('D10 a source checkout looks for updates only with SELF_UPDATE on', async () => {
  const world = await worldWith({ files: { 'nx.json': '{}', 'package.json': '{ "type": "module" }' } });
  const upstream = await world.addRepository('acme/source');
  const source = world.cloneOf('acme/source');
  await world.git(source, 'remote', 'set-url', 'origin', upstream.gitDirectory);
  await upstream.commit('main', { files: { 'new.txt': 'x' }, message: 'Update' });
  cpSync(dirname(cli), join(source, 'dist'), { recursive: true });
  symlinkSync(join(dirname(cli), '../node_modules'), join(source, 'node_modules'));
  const start = (SELF_UPDATE?: string) => {
    const options = { cwd: world.clone, env: { ...world.settings, SELF_UPDATE } };
    const daemon = new Daemon(join(source, 'dist/orchestrator.js'), ['serve'], options);
    world.daemons.push(daemon);
    return daemon;
  };

  const unasked = start();
  await world.until(() => pollsOf(world) > 20 || unasked.stderr.includes('updated'));
  expect((await unasked.stop()).code).toBe(143);
  expect(await start('on').exited).toMatchObject({ code: 0, stderr: expect.stringContaining('has been updated') });
});

test('REMOTE_NAME names the remote, and a base branch that it lacks is refused with the fix', async () => {
  const world = await worldWith({ settings: { REMOTE_NAME: 'upstream' }, script: () => 'Which file?' });
  await world.git(world.clone, 'remote', 'rename', 'origin', 'upstream');
  const base = await world.repo.commit('main', { files: { 'new.txt': 'x' }, message: 'Move the base' });
  const issue = world.file();
  const { code, stderr } = await world.start(['serve', '--once'], { BASE_BRANCH: 'mian' }).exited;
  expect([code, stderr, issue.posts]).toEqual([1, expect.stringContaining('has no branch "mian". Set the base'), []]);
  await world.settle();
  expect(await world.git(world.clone, 'rev-parse', 'upstream/main')).toBe(base);
});

test('TICK-10 each faulty entry of REPOS is named', async () => {
  const world = await worldWith();
  const app = `acme/app|${world.clone}|main`;
  const REPOS = [app, app.toUpperCase(), 'acme/a|/a', 'acme/b||main', 'b|/b|main', 'acme/c|/c|main|origin|0'].join(';');
  const { code, stderr } = await world.start(['serve', '--once'], { REPOS }).exited;
  expect([code, stderr.match(/(?<=in entry )\d, [^;.]*/g), world.forge.requests]).toEqual([
    1,
    [
      '2, ACME/APP is listed twice',
      '3, there must be 3 to 5 fields, not 2',
      '4, a field is empty',
      '5, "b" is not of the form owner/name',
      '6, the limit is not a whole number, 1 or more',
    ],
    [],
  ]);
});
