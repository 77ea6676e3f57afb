import { BOT, OPERATOR } from '@org/testing';
import { describe, expect, test } from 'vitest';
import { needsSandbox, plant, sandboxedWorld } from './sandboxed.ts';
import { actAsApp, worldWith } from './setup.ts';

/** Each failure, which must be followed by its fix. */
function failuresIn(report: string): string[] {
  const failures = [...report.matchAll(/^ {2}fail {2}(.*)\n(?: +\|.*\n)* +Fix: \S/gm)].map(([, what]) => what);
  expect(report).toContain(`\n${failures.length} failure`);
  return failures;
}

describe('with the sandbox', () => {
  needsSandbox();

  test('OPS-3 doctor reports every fault at once with its fix, writes nothing to GitHub and starts no run', async () => {
    const world = await sandboxedWorld({
      settings: { POLL_INTERVAL: 'soon', PICKUP_BACKLOG_LIMIT: '1', HITL_HANDLE: BOT, PASS_ENV: 'PLANTED_SECRET' },
    });
    const outside = plant(world.path('home/notes.txt'), 'private');
    world.settings['VERIFY_COMMANDS'] = `true; printf '\\033[2J%s\\n' $PLANTED_SECRET && cat ${outside}`;
    plant(world.path('bin/codex'), '#!/bin/sh\n[ "$1" = --version ]');
    world.file({ title: 'One \u001b]0;title\u0007' });
    world.file({ title: 'Two' });
    world.file({ title: 'From outside', by: 'stranger' });
    world.forge.intercept = ({ path }) => (path.endsWith('/status') ? { status: 403 } : undefined);

    const { code, stdout } = await world.start(['doctor']).exited;
    expect(failuresIn(stdout)).toEqual([
      'POLL_INTERVAL is "soon".',
      'codex finds no login in the sandbox.',
      expect.stringMatching(/^VERIFY_COMMANDS: printf .* exited with 1\.$/),
      'The first start would be refused, since it would pick up 2 issues at once.',
    ]);
    expect(stdout).toMatch(/\| \*\*\*\n +\| cat: .*No such file/);
    expect(stdout).toMatch(/\| #1 One\n +\| #2 Two\n +Fix: .*PICKUP_BACKLOG_LIMIT=2/);
    expect(stdout).toMatch(/warn .*your own mentions[^]*warn .*cannot read the results of CI/);
    expect(stdout).not.toContain('\u001b');
    expect([code, world.forge.requests.filter(({ write }) => write), world.agents.runs]).toEqual([1, [], []]);
    expect(await world.git(world.clone, 'worktree', 'list')).not.toContain('\n');

    const start = await world.start(['serve', '--once'], { POLL_INTERVAL: '1' }).exited;
    expect(start.stderr).toContain('This is the first start here');
  }, 120_000);
});

test('doctor names what is wrong with access, and goes as far as the settings allow', async () => {
  const world = await worldWith();
  const doctor = async (settings = {}) => (await world.start(['doctor'], settings).exited).stdout;

  const doubtful = await doctor({ GITHUB_API_URL: 'nonsense' });
  expect(doubtful).toMatch(/claude says that it is logged in[^]*which server is meant/);
  expect(world.forge.requests).toEqual([]);
  expect(
    failuresIn(await doctor({ GITHUB_TOKEN: undefined, REVIEW_AGENT: 'gemini', GEMINI_BIN: '/bin/false' })),
  ).toEqual(['There is no GitHub token for acme/app.', '/bin/false does not start.']);
  expect(failuresIn(await doctor({ GITHUB_TOKEN: 'not-a-token' }))).toEqual(['GitHub rejected the token (401).']);
  expect(failuresIn(await doctor({ BASE_BRANCH: 'trunk' }))).toEqual(['acme/app has no branch "trunk".']);

  // A fetch asks for the refs once when nothing has moved, so the second to ask is the push.
  let listings = 0;
  world.forge.intercept = ({ path }) => (path.endsWith('/info/refs') && ++listings === 2 ? { status: 403 } : undefined);
  const readOnly = await doctor({ ALLOWED_ISSUE_AUTHORS: undefined, REVIEW_AGENT: 'agy', AGY_BIN: '/bin/true' });
  expect(failuresIn(readOnly)).toEqual(['ALLOWED_ISSUE_AUTHORS is not set.', 'It cannot push to acme/app.']);
  expect(readOnly).toContain('agy has no free way to check its login');

  actAsApp(world);
  const asApp = await doctor();
  expect(failuresIn(asApp)).toEqual([]);
  expect(asApp).toMatch(/app.pem is open to other users[^]*The App can write/);
  expect(asApp).toContain(`nothing until ${OPERATOR} opens an issue`);
}, 120_000);

test('OPS-3 doctor tells a repository that is missing, closed to the token, archived or out of reach', async () => {
  const world = await worldWith();
  const failures = async (intercept: typeof world.forge.intercept, settings = {}) => {
    world.forge.intercept = intercept;
    const { code, stdout } = await world.start(['doctor'], settings).exited;
    return code === 1 && failuresIn(stdout);
  };
  const sso = { status: 403, message: 'Resource protected by organization SAML enforcement' };
  const archived = { json: { archived: true, has_issues: false } };

  expect(await failures(undefined, { REPO: 'acme/ap' })).toEqual([
    'GitHub has no repository acme/ap that the token can see.',
  ]);
  expect(await failures(({ path }) => (path === '/repos/acme/app' ? sso : undefined))).toEqual([
    expect.stringContaining('SAML enforcement'),
  ]);
  expect(await failures(({ query }) => (query === '?features' ? archived : undefined))).toEqual([
    'acme/app is archived.',
    'acme/app has issues switched off.',
  ]);
  expect(await failures(({ kind }) => (kind === 'git' ? { status: 403 } : undefined))).toEqual([
    'The clone cannot fetch from acme/app.',
  ]);
  expect(await failures(undefined, { VERIFY_COMMANDS: 'sleep 30', VERIFY_TIMEOUT: '1' })).toEqual([
    'VERIFY_COMMANDS: sleep 30 ran out of time.',
  ]);
}, 120_000);
