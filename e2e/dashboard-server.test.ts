import { appendFileSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { PLANTED_SECRET } from '@org/testing';
import { describe, expect, test } from 'vitest';
import { printedLink } from './browser.ts';
import { needsSandbox, plant, sandboxedWorld } from './sandboxed.ts';
import { worldWith } from './setup.ts';

const ANY_PORT = { DASHBOARD_ADDRESS: '127.0.0.1:0' };
const TOKEN = 'a-token-of-the-operators-own';
const WITH_DATA = [
  'metrics',
  ...['site', 'board', 'analytics', 'runs'].map((name) => `api/${name}`),
  ...['card', 'live', 'history'].map((name) => `api/${name}?repo=acme/app&issue=1`),
];

const bearer = (key: string) => ({ authorization: `Bearer ${key}` });
const keyOf = (link: string) => new URL(link).hash.replace('#key=', '');

/** Unlike fetch, this can name another host than the one that it connects to. */
function ask(link: string, path: string, headers = {}): Promise<{ status?: number; body: string; policy: unknown }> {
  return new Promise((resolve, reject) => {
    get(new URL(path, link), { headers }, (response) => {
      const {
        statusCode: status,
        headers: { 'content-security-policy': policy },
      } = response;
      text(response).then((body) => resolve({ status, body, policy }), reject);
    }).on('error', reject);
  });
}

test("DASH-1 the daemon's data needs the key, its own name and its own pages", async () => {
  const world = await worldWith({ settings: { ...ANY_PORT, DASHBOARD_HOSTS: 'Proxy.example' } });
  const daemon = world.start();
  const link = await printedLink(world, daemon);
  const key = bearer(keyOf(link));
  const statuses = async (headers) =>
    new Set((await Promise.all(WITH_DATA.map((path) => ask(link, path, headers)))).map(({ status }) => status));
  await world.until(async () => (await ask(link, 'healthz')).status === 200);

  expect(await statuses({})).toEqual(new Set([401]));
  expect(await statuses(bearer('wrong'))).toEqual(new Set([401]));
  expect(await statuses(key)).toEqual(new Set([200]));
  expect(await statuses({ ...key, origin: new URL(link).origin })).toEqual(new Set([200]));
  expect(await statuses({ ...key, host: 'proxy.example', origin: 'https://proxy.example' })).toEqual(new Set([200]));
  for (const foreign of [{ host: 'other.example' }, { origin: 'http://127.0.0.1:1' }, { origin: 'null' }]) {
    expect(await statuses({ ...key, ...foreign })).toEqual(new Set([403]));
  }
  expect(statSync(world.path('logs/dashboard.key')).mode & 0o777).toBe(0o600);
  expect((await ask(link, '/')).policy).toContain("default-src 'none'; script-src 'self'; style-src 'self'");

  expect(daemon.stderr).not.toContain(keyOf(link));
  const repeated = { ts: new Date().toISOString(), event: 'agent_exit', models: [keyOf(link)] };
  appendFileSync(world.path('logs/analytics.jsonl'), `${JSON.stringify(repeated)}\n`);
  expect((await ask(link, 'api/analytics', key)).body).toContain('"models":["***"]');

  expect((await ask(link, 'healthz')).body).toBe('{"ok":true}');
  expect((await ask(link, 'healthz', key)).body).toContain('acme/app');
  expect((await ask(link, 'metrics', key)).body).toMatch(/^# TYPE orchestrator_/m);
  expect(await ask(link, 'api/analytics?issue=one', key)).toMatchObject({
    status: 400,
    body: expect.stringContaining('not a whole number'),
  });

  world.forge.intercept = () => ({ status: 401 });
  await world.until(async () => (await ask(link, 'healthz')).status === 503);
  expect((await ask(link, 'api/board', key)).body).toMatch(/"problems":\[\{"repo":"acme\/app"/);
});

test('DASH-3 a port in use stops neither the daemon nor the command, and a weak token stops both', async () => {
  const world = await worldWith();
  const taken = new URL(world.forge.url).host;
  const issue = world.file();
  const daemon = world.start(['serve'], { DASHBOARD_ADDRESS: taken });
  await world.until(() => issue.runs.length > 0);
  expect(daemon.stderr).toMatch(/Going on without the dashboard .*EADDRINUSE.* Set DASHBOARD_ADDRESS/);
  await daemon.stop();

  const link = await printedLink(world, world.start(['dashboard'], { DASHBOARD_ADDRESS: taken }));
  expect((await ask(link, 'api/board', bearer(keyOf(link)))).body).toContain('Add a work file');
  const [printed, insisted, misspelt, ...weak] = await Promise.all(
    [
      world.start(['dashboard', '--link'], { DASHBOARD_ADDRESS: new URL(link).host }),
      world.start(['dashboard', '--address', taken]),
      world.start(['dashboard', '--address', 'here']),
      ...['serve', 'dashboard', 'doctor'].map((command) =>
        world.start([command], { ...ANY_PORT, DASHBOARD_TOKEN: 'weak' }),
      ),
    ].map(({ exited }) => exited),
  );
  expect(printed.stdout).toBe(`${link}\n`);
  expect(insisted).toMatchObject({ code: 1, stderr: expect.stringContaining('is in use. Name another') });
  expect(misspelt).toMatchObject({ code: 2, stderr: expect.stringContaining('neither a port nor host:port') });
  for (const { code, stdout, stderr } of weak)
    expect(`${code} ${stdout}${stderr}`).toMatch(/^1 .*Set DASHBOARD_TOKEN/s);
});

test('OBS-8 by itself it needs no GitHub token, prints no token of its own, and hides a secret in an old record', async () => {
  const world = await worldWith();
  const analytics = world.path('old.jsonl');
  writeFileSync(
    analytics,
    `${JSON.stringify({ ts: '2026-01-01T00:00:00Z', event: 'agent_exit', models: [`a ${PLANTED_SECRET}`] })}\n`,
  );
  mkdirSync(world.path('folder'));
  const command = world.start(['dashboard'], {
    ...ANY_PORT,
    ...Object.fromEntries(['GITHUB_TOKEN', 'ALLOWED_ISSUE_AUTHORS'].map((name) => [name, undefined])),
    TARGET_REPO_ROOT: world.path('no-clone'),
    ANALYTICS_LOG_PATH: analytics,
    TRAJECTORY_LOG_PATH: world.path('folder'),
    DASHBOARD_TOKEN: TOKEN,
  });
  const link = await printedLink(world, command);
  expect(await ask(link, 'api/runs', bearer(TOKEN))).toMatchObject({
    status: 500,
    body: expect.stringContaining('folder is not a file'),
  });
  expect((await ask(link, 'api/analytics', bearer(TOKEN))).body).toContain('"models":["a ***"]');
  expect(await command.stop('SIGINT')).toMatchObject({ code: 0, stdout: expect.not.stringContaining(TOKEN) });
  expect(world.forge.requests).toEqual([]);
});

test("status and the board agree on a dead daemon's runs, on assumed cost and on repositories that it did not serve", async () => {
  const world = await worldWith({ settings: ANY_PORT });
  const at = '2026-01-01T00:00:00Z';
  const card = {
    issue: 1,
    title: 'Work',
    stage: 'fixing',
    status: 'running',
    why: '',
    host: 'one',
    runs: 2,
    costUsd: 1.2,
    assumedUsd: 0.4,
    ignored: [],
    at,
  };
  for (const repo of ['acme/app', 'acme/old'])
    plant(world.path(`logs/board/${encodeURIComponent(repo)}@1.json`), JSON.stringify({ ...card, repo }));
  plant(
    world.path('logs/health.json'),
    JSON.stringify({ host: 'one', started: at, at, repositories: [{ repo: 'acme/app' }] }),
  );

  const { stdout } = await world.start(['status']).exited;
  expect(stdout).toMatch(/Waiting \(1\)\n +acme\/app#1.*2 runs, \$1.20 \+ about \$0.40.*stopped during a run/s);
  const link = await printedLink(world, world.start(['dashboard']));
  expect(JSON.parse((await ask(link, 'api/board', bearer(keyOf(link)))).body).cards).toMatchObject([
    { repo: 'acme/app', status: 'waiting' },
  ]);
});

describe('in the sandbox', () => {
  needsSandbox();

  test('DASH-1 an agent reaches the port, and has neither the key nor the board', async () => {
    const world = await sandboxedWorld({ settings: ANY_PORT });
    const link = await printedLink(world, world.start());
    const board = `fetch('${new URL('api/board', link).href}').then(({ status }) => console.log('status', status))`;
    let seen = '';
    world.agents.script = async ({ sh }) => {
      seen ||= await sh(
        `cat ${world.path('logs')}/dashboard.key ${world.path('logs')}/orchestrator.log 2>&1; env; node -e "${board}"`,
      );
      return undefined;
    };
    world.file();
    await world.until(() => seen);
    expect(seen).toContain('status 401');
    expect(seen).not.toContain(keyOf(link));
  });
});
