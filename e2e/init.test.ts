import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { BOT, OPERATOR, shellWord, type World } from '@org/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Installed } from './installed.ts';
import { needsSandbox, plant } from './sandboxed.ts';
import { actAsApp, worldWith } from './setup.ts';

const flags = (world: World) => ['init', '--server', world.forge.url, '--authors', OPERATOR, '--token-stdin'];
const modeOf = (path: string) => (statSync(path).mode & 0o777).toString(8);
const writes = (world: World) => world.forge.requests.filter(({ write }) => write);

describe('a new user', () => {
  needsSandbox();

  test('OPS-1 init, doctor and serve take a first issue to a ping, and agents can read nothing that init wrote', async () => {
    const world = await worldWith();
    const installed = new Installed(world);
    const issue = world.file();
    const files = ['orchestrator/.env', 'orchestrator/repos/acme/app.env', 'acme/app/token'].map((one) =>
      installed.path(one),
    );
    const seen: string[] = [];
    world.agents.script = async ({ sh }) => void seen.push(await sh(`cat ${files.join(' ')} 2>/dev/null || true`));

    const init = await installed.run([...flags(world), '--verify', 'test -f README.md'], {
      input: `${world.token}\r\n`,
    });
    expect(init).toMatchObject({ code: 0, stderr: '' });
    expect(init.stdout).not.toMatch(/warn|fail/);
    expect(installed.read('orchestrator/.env').split('\n')).toEqual([
      `REPOS='acme/app|${world.clone}|main'`,
      `GITHUB_SERVER_URL=${world.forge.url}`,
      `ALLOWED_ISSUE_AUTHORS=${OPERATOR}`,
      'BASE_SYNC=needed',
      '',
    ]);
    expect([...files, installed.path('orchestrator'), installed.path('acme')].map(modeOf).join()).toBe(
      '600,600,600,700,700',
    );

    const elsewhere = { cwd: world.path('home') };
    const doctor = await installed.run(['doctor'], elsewhere);
    expect(doctor.stdout).toMatch(/ok +VERIFY_COMMANDS: test -f README.md\n.*pick up 1 issue.*\n.*#1 Add a work file/);
    expect(doctor.stdout).toContain('0 failures, 0 warnings.');
    expect([doctor.code, writes(world), world.agents.runs]).toEqual([0, [], []]);
    expect(init.stdout + doctor.stdout).not.toContain(world.token);

    expect((await installed.run(['serve', '--once'], elsewhere)).code).toBe(0);
    expect(issue.pings).toHaveLength(1);
    expect(new Set(seen)).toEqual(new Set(['']));
    expect((await installed.run(['status'], elsewhere)).stdout).toMatch(
      /Needs you \(1\)\n +acme\/app#1 [^]*ready to merge/,
    );
  }, 180_000);
});

test('OPS-2 init writes nothing for missing flags, bad flags or a token that is refused', async () => {
  const world = await worldWith();
  const installed = new Installed(world);
  const run = (args: string[], input = world.token) => installed.run(args, { input });

  const bare = await run(['init']);
  expect(bare.code).toBe(2);
  expect(bare.stderr).toMatch(/--server .*\n +--token-stdin .*\n +--authors /);
  const asArgument = await run([...flags(world), `--token=${world.token}`]);
  expect([asArgument.code, asArgument.stderr.includes(world.token)]).toEqual([2, false]);
  const bad = await run([...flags(world), '--base-sync', 'often', '--reviewer', 'clod']);
  expect(bad.stderr).toMatch(/--base-sync: .*one of always, needed[^]*--reviewer: Use one of claude/);
  expect(world.forge.requests).toEqual([]);

  expect((await run(flags(world), 'not-a-token')).stderr).toMatch(/rejected the token.*\n +Fix: /);
  expect((await run([...flags(world), '--repo', 'acme/nope'])).stderr).toContain('no repository acme/nope');
  expect((await run([...flags(world), '--verify', 'one\ntwo'])).stderr).toContain('Keep it to one line');
  expect(
    ['orchestrator/.env', 'orchestrator/repos/acme/app.env', 'acme'].filter((one) => existsSync(installed.path(one))),
  ).toEqual([]);
});

test('OPS-2 init keeps every byte of a settings file, and a second repository changes nothing for the first', async () => {
  const world = await worldWith();
  await world.addRepository('acme/lib');
  const installed = new Installed(world);
  const path = installed.path('orchestrator/.env');
  const lines = [
    `TARGET_REPO_ROOT=${world.clone}`,
    '# mine',
    'AGENT_SANDBOX=off # for now',
    `ALLOWED_ISSUE_AUTHORS=${OPERATOR}`,
  ];
  const before = [...lines, `GITHUB_SERVER_URL=${world.forge.url}`].join('\r\n');
  plant(path, `\ufeff${before}`);
  plant(installed.path('acme/app/token'), world.token);
  const inLibrary = { cwd: world.cloneOf('acme/lib') };
  const verify = `grep -q "it's" README.md || echo $HOME`;

  const added = await installed.run(['init', '--base', '1.10', '--verify', verify], inLibrary);
  expect(added).toMatchObject({ code: 0, stderr: '' });
  const listing = `REPOS='acme/app|${world.clone}|main; acme/lib|${inLibrary.cwd}|1.10'`;
  const after = `\ufeff# ${before}\r\n${listing}\r\n`;
  expect([readFileSync(path, 'utf8'), modeOf(path)]).toEqual([after, '600']);
  expect(installed.read('orchestrator/repos/acme/lib.env')).toBe(`VERIFY_COMMANDS=${verify}\nBASE_SYNC=needed\n`);
  expect(installed.read('acme/lib/token')).toBe(`${world.token}\n`);

  expect((await installed.run(['init'], inLibrary)).stdout).toContain('acme/lib is set up already');
  expect(readFileSync(path, 'utf8')).toBe(after);
  writeFileSync(path, `${after}what is this`);
  expect((await installed.run(['init', '--base', 'main'], inLibrary)).stderr).toContain('line 7 is not a setting');
  expect(readFileSync(path, 'utf8')).toBe(`${after}what is this`);
});

test('init gives every role to the only agent, saves exported settings but no exported token, and takes an App', async () => {
  const world = await worldWith();
  const installed = new Installed(world);
  rmSync(world.path('bin/claude'));
  mkdirSync(world.path('tools'));
  symlinkSync(`${await world.git(world.clone, '--exec-path')}/git`, world.path('tools/git'));
  const env = {
    PATH: `${world.path('bin')}:${world.path('tools')}`,
    AGENT_SANDBOX: 'off',
    GITHUB_SERVER_URL: world.forge.url,
    GITHUB_TOKEN: world.token,
  };
  const { stdout } = await installed.run(['init', '--authors', BOT], { env });
  expect(stdout).toMatch(/warn .*does not notify you of your own mentions.*\n +Fix: .*bot account, or a GitHub App/);
  expect(stdout).toContain('GITHUB_TOKEN was not saved');
  expect(installed.read('orchestrator/.env')).toMatch(/GITHUB_SERVER_URL=[^]*DECOMPOSE_AGENT=codex\nDEV_AGENT=codex\n/);
  expect([installed.read('orchestrator/.env').includes(world.token), existsSync(installed.path('acme'))]).toEqual([
    false,
    false,
  ]);

  const app = actAsApp(world);
  const asApp = {
    ...env,
    GITHUB_TOKEN: undefined,
    GITHUB_APP_ID: `${app.id}`,
    GITHUB_APP_PRIVATE_KEY_FILE: world.path('app.pem'),
  };
  expect((await installed.run(['init'], { env: asApp })).stdout).not.toMatch(/warn|fail/);
  expect(installed.read('orchestrator/.env')).toContain(`GITHUB_APP_ID=${app.id}\n`);
});

test('in a terminal, init asks for what it cannot find, hides the token, and asks again for one that is refused', async () => {
  const world = await worldWith();
  const installed = new Installed(world);
  const command = `stty cols 200 rows 50; ${[process.execPath, installed.cli, 'init'].map(shellWord).join(' ')}`;
  const env = { ...installed.env, AGENT_SANDBOX: 'off', NO_COLOR: '1' };
  const terminal = spawn('script', ['-qec', command, '/dev/null'], { cwd: world.clone, env });
  onTestFinished(() => void terminal.kill());
  const closed = once(terminal, 'close');
  let screen = '';
  terminal.stdout.setEncoding('utf8').on('data', (text) => (screen += text));

  for (const [question, answer] of [
    [/The GitHub server/, ''],
    [/A token for acme\/app/, 'not-a-token'],
    [/rejected the token[^]*A token for/, world.token],
    [/Whose issues/, OPERATOR],
    [/When needed[^]*Whenever the base moves/, ''],
  ] as const) {
    await world.until(() => question.test(screen));
    terminal.stdin.write(`${answer}\r`);
  }
  expect(await closed).toEqual([0, null]);
  expect(screen).not.toContain(world.token);
  expect(installed.read('acme/app/token')).toBe(`${world.token}\n`);
  expect(installed.read('orchestrator/.env')).toContain(
    `=${world.forge.url}\nALLOWED_ISSUE_AUTHORS=${OPERATOR}\nBASE_SYNC=needed`,
  );
});
