import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { plant } from './sandboxed.ts';
import { forever, worldWith } from './setup.ts';

const HOSTILE = '\u001b[2J\u001b]52;c;aGk=\u0007\u009b31m\u202e\r';
const OBEYED = /(?!\n)[\p{Cc}\u202e]/u;

test('OPS-4 status, logs and explain show how issues stand, write nothing, and let no text drive the terminal', async () => {
  const world = await worldWith({ settings: { MAX_PARALLEL_ISSUES_PER_REPO: '2' } });
  const run = (...args: string[]) => world.start(args).exited;
  const busy = world.file({ title: 'Busy' });
  const asking = world.file({ title: `Asking ${HOSTILE}` });
  asking.reply('Do it my way.', 'stranger');
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  world.agents.script = async ({ issue, stage }) => {
    if (issue === busy.number) return stage === 'decomposing' ? released.then(() => undefined) : forever();
    return stage === 'implementing' ? `Which colour?${HOSTILE}\n12:00:00  forged` : undefined;
  };

  expect((await run('status')).stdout).toContain('No daemon has run');
  expect((await run('explain', '#1')).stdout).toMatch(
    /Next +1\. post a comment\n +2\. move to decomposing[^]*None is running/,
  );
  expect(world.forge.requests.filter(({ write }) => write)).toEqual([]);

  const daemon = world.start();
  await world.until(() => asking.park && busy.runs.length === 1);
  const following = world.start(['logs', '1', '-f']);
  await world.until(() => following.stdout.includes('The decomposer (claude) starts'));
  release();
  await world.until(() => following.stdout.includes('The developer (claude) starts'));
  expect(following.stdout).toMatch(/decomposer [^]*ends with exit code 0\n.* The developer/);
  await following.stop();
  expect((await run('explain', '1')).stdout).toContain('developer is at work');

  const status = (await run('status')).stdout;
  expect(status).toMatch(/has been running .*\n +acme\/app: polling works/);
  expect(status).toMatch(
    /Needs you \(1\)\n +acme\/app#2 +Asking[^]*reply here[^]*stranger was ignored[^]*Running \(1\)\n +acme\/app#1/,
  );
  await daemon.stop('SIGKILL');

  const requests = world.forge.requests.length;
  expect((await run('status')).stdout).toContain('No daemon is running. The last one vanished');
  const asJson = (await run('status', '--json')).stdout;
  expect(JSON.parse(asJson)).toMatchObject({
    daemon: { running: false },
    issues: [{ issue: 2, status: 'needs_you', title: `Asking ${HOSTILE}`, ignored: ['stranger'] }, { issue: 1 }],
  });
  const logs = (await run('logs', `${world.forge.url}/ACME/app/issues/2#issuecomment-5`)).stdout;
  expect(logs).toMatch(/Which colour\?.*\n {10}12:00:00 {2}forged/);
  expect(await run('logs', '7')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no agent run of acme/app#7'),
  });
  expect(world.forge.requests).toHaveLength(requests);

  const explained = (await run('explain', 'acme/app#2')).stdout;
  expect(explained).toMatch(/State +Needs you[^]*Why +It is parked[^]*Moves on .*reply here[^]*Ignored .*stranger/);
  asking.reply('Blue.');
  expect((await run('explain', '2')).stdout).toMatch(/Next +1\. resume the developer/);
  expect((await run('explain', '99')).stderr).toContain('no issue acme/app#99');
  expect(world.forge.requests.slice(requests).filter(({ write }) => write)).toEqual([]);
  for (const output of [status, asJson, logs, explained]) expect(output).not.toMatch(OBEYED);
}, 180_000);

test('OPS-4 logs shows what an agent called, and the start of a long result', async () => {
  const tool = { type: 'tool_use', id: 't', name: 'Bash', input: { command: 'seq 30' } };
  const output = Array.from({ length: 30 }, (_, line) => line + 1).join('\n');
  const events = [
    { type: 'assistant', message: { id: 'm', content: [tool] } },
    { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't', content: output }] } },
  ];
  const stdout = events.map((event) => `${JSON.stringify(event)}\n`).join('');
  const world = await worldWith({ script: () => ({ stdout, exitCode: 3 }), settings: { POLL_INTERVAL: '600' } });
  world.file();
  await world.settle();
  expect((await world.start(['logs', '1']).exited).stdout).toMatch(
    /> Bash: .*seq 30[^]*\| 10\n +\| … 20 more lines\n.*ends with exit code 3/,
  );
});

test('the systemd unit is valid with awkward paths, and says what the service will lack', async ({ skip }) => {
  skip(!process.env['CI'] && !!spawnSync('systemd-analyze', ['--version']).error, 'systemd-analyze is not installed.');
  const world = await worldWith();
  const odd = world.path('100% "odd" bin');
  plant(`${odd}/tool`, '');
  const settings = { PATH: `${odd}:.:${world.settings['PATH']}`, ANTHROPIC_API_KEY: 'dummy-key' };
  const { stdout, stderr } = await world.start(['systemd-unit'], settings).exited;
  expect(stdout).toContain(`Environment="PATH=${world.path(String.raw`100%% \"odd\" bin`)}:${world.path('bin')}:`);
  expect(stdout).toMatch(/^KillMode=mixed\nTimeoutStopSec=\d+\nSuccessExitStatus=143$/m);
  expect(stderr).toMatch(/will not have .*GITHUB_TOKEN.*ANTHROPIC_API_KEY/);

  writeFileSync(world.path('orchestrator.service'), stdout);
  const verified = spawnSync('systemd-analyze', ['verify', world.path('orchestrator.service')], { encoding: 'utf8' });
  expect([verified.status, verified.stderr.match(/.*orchestrator.*/g)]).toEqual([0, null]);
});
