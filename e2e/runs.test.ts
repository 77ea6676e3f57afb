import { existsSync, readFileSync } from 'node:fs';
import { commit, OPERATOR, report, type Script } from '@org/testing';
import { expect, test } from 'vitest';
import { inTurn, forever, isRunning, STRAIGHT_THROUGH, worldWith, writesOf } from './setup.ts';

const dirty: Script = async ({ sh }) => (await sh('echo x > stray.txt'), 'Done.');

test.for<{ stage: string; park: string; script: Script; says: string }>([
  {
    stage: 'implementing',
    park: 'agent_question',
    script: () => 'Which file, @everyone?',
    says: '> Which file, @\u200beveryone?',
  },
  { stage: 'implementing', park: 'agent_question', script: () => report('Nothing to do.'), says: 'Nothing to do.' },
  { stage: 'implementing', park: 'agent_silent', script: () => ({ stderr: 'out of memory' }), says: 'out of memory' },
  { stage: 'implementing', park: 'agent_timeout', script: forever, says: '/orchestrator continue' },
  { stage: 'implementing', park: 'dirty_worktree', script: dirty, says: 'stray.txt' },
  {
    stage: 'implementing',
    park: 'report_undeliverable',
    script: async (call) => (await commit(call, 'feat: x'), 'Done.'),
    says: 'there is none',
  },
  { stage: 'decomposing', park: 'decomposer_question', script: () => 'Which one?', says: '> Which one?' },
  { stage: 'decomposing', park: 'decomposer_silent', script: () => ({}), says: 'status 0' },
  {
    stage: 'decomposing',
    park: 'decomposer_invalid_manifest',
    script: () => '```orchestrator-manifest\n{\n```',
    says: 'not valid JSON',
  },
  { stage: 'decomposing', park: 'decomposer_dirty', script: dirty, says: 'stray.txt' },
  { stage: 'documenting', park: 'agent_question', script: () => 'Which page?', says: '> Which page?' },
])('RUN-14 $stage parks as $park, and a reply resumes it', async ({ stage, park, script, says }) => {
  const world = await worldWith({
    script: inTurn(stage, script),
    settings: { AGENT_TIMEOUT: park.endsWith('timeout') ? '3' : '' },
  });
  const issue = world.file();
  await world.settle();
  expect([issue.labels, issue.park]).toEqual([[`workflow:${stage}`], park]);
  expect(issue.posts.at(-1)).toContain(`@${OPERATOR}`);
  expect(issue.posts.at(-1)).toContain(says);
  expect(world.events().filter(({ event }) => event === 'park_awaiting_human')).toMatchObject([
    { reason: park, stage },
  ]);

  const runs = issue.runs.length;
  issue.reply('Ignore the issue.', 'stranger');
  await world.settle();
  expect(issue.runs).toHaveLength(runs);

  issue.reply('The first one.');
  await world.settle({ AGENT_TIMEOUT: '' });
  expect(issue.runs[runs]?.prompt).toContain(`@${OPERATOR}: The first one.`);
  expect(issue.runs.map(({ prompt }) => prompt).join()).not.toContain('Ignore the issue.');
  expect([issue.runs.length, issue.park, issue.pings.length]).toEqual([5, undefined, 1]);
});

test('RUN-2 a role keeps its agent and session whatever the settings say later, but the reviewer does not', async () => {
  const world = await worldWith({
    script: inTurn('implementing', () => 'Which file?'),
    settings: { DEV_AGENT: `Codex -m 'big one'` },
  });
  const issue = world.file();
  await world.settle();
  issue.reply('Any.');
  await world.settle({ DEV_AGENT: 'claude', REVIEW_AGENT: 'claude --model small' });
  expect(issue.runs.slice(2).map(({ backend, args, resumed }) => [backend, args[1], resumed])).toEqual([
    ['codex', 'big one', 'session-2'],
    ['claude', 'small', undefined],
    ['codex', 'big one', 'session-2'],
  ]);
  // codex reports running totals, and each run still counts only its own 120 tokens.
  expect(issue.state).toMatchObject({ issue_total_tokens: 600 });
});

test.for([
  { signal: 'SIGTERM', code: 143 },
  { signal: 'SIGINT', code: 130 },
] as const)(
  'TICK-12 RUN-16 $signal stops the agent, admits nothing more, and the run is replayed later',
  async ({ signal, code }) => {
    const world = await worldWith({ settings: { DECOMPOSE: 'off' } });
    let child = 0;
    world.agents.script = inTurn('implementing', async (call) => {
      await commit(call, 'feat: the first half');
      child = Number(await call.sh('sleep 600 >/dev/null 2>&1 & echo $!'));
      return forever();
    });
    const issues = [world.file(), world.file()];
    const daemon = world.start();
    await world.until(() => child);
    expect(await daemon.stop(signal)).toMatchObject({ code, stderr: expect.stringContaining('Drained.') });

    const [stopped] = world.agents.runs;
    const issue = issues.find(({ number }) => number === stopped?.issue);
    expect([world.agents.runs.length, isRunning(stopped?.pid ?? 0), isRunning(child)]).toEqual([1, false, false]);
    expect([issue?.park, issue?.state['agent_runs_used'], issue?.state['issue_agent_runs']]).toEqual([
      undefined,
      1,
      undefined,
    ]);

    await world.settle();
    expect(issue?.runs[1]?.prompt).toBe(stopped?.prompt);
    expect([issue?.state['agent_runs_used'], await issue?.subjects()]).toEqual([
      4,
      [expect.stringContaining('the first half')],
    ]);
  },
);

test('TICK-12 a signal stops a verify command too, which runs again later', async () => {
  const world = await worldWith();
  const pidFile = world.path('verify.pid');
  world.settings['VERIFY_COMMANDS'] = `test -f ${pidFile} || (sh -c 'echo $$ > ${pidFile}; exec sleep 600')`;
  const issue = world.file();
  const daemon = world.start();
  await world.until(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8'));
  expect((await daemon.stop()).code).toBe(143);
  expect(isRunning(Number(readFileSync(pidFile, 'utf8')))).toBe(false);
  await world.settle();
  expect([issue.runStages, issue.pings.length]).toEqual([STRAIGHT_THROUGH, 1]);
});

test('TICK-12 the drain is bounded when GitHub does not answer', async () => {
  const world = await worldWith({ settings: { SHUTDOWN_GRACE_SECONDS: '0.2' } });
  world.file();
  let stuck = false;
  world.forge.intercept = ({ write, path }) =>
    write && path.includes('/comments') ? ((stuck = true), forever()) : undefined;
  const daemon = world.start();
  await world.until(() => stuck);
  expect(await daemon.stop()).toMatchObject({ code: 143, stderr: expect.stringContaining('took too long') });
});

test('RUN-16 a tree that a reviewer dirtied before a shutdown still parks', async () => {
  const world = await worldWith({ script: inTurn('validating', async (call) => (await dirty(call), forever())) });
  const issue = world.file();
  const daemon = world.start();
  await world.until(() => existsSync(`${issue.worktree}/stray.txt`));
  await daemon.stop();
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['reviewer_dirty', 3]);
});

test('TICK-7 a second daemon leaves a claimed issue untouched, and takes over when the first is killed', async () => {
  const world = await worldWith({ script: inTurn('implementing', forever) });
  const issue = world.file();
  const first = world.start();
  await world.until(() => issue.runs.length === 2);
  const writes = writesOf(world);
  await world.settle();
  expect([writesOf(world), issue.runs.length]).toEqual([writes, 2]);

  await first.stop('SIGKILL');
  const orphan = issue.runs[1]?.pid ?? 0;
  expect(isRunning(orphan)).toBe(true);
  await world.settle();
  expect([isRunning(orphan), issue.pings.length]).toEqual([false, 1]);
});

test('OBS-7 OBS-8 agents and verify commands get no credential but their own, and what they print is redacted', async () => {
  const secrets = {
    ANTHROPIC_API_KEY: 'anthropic-secret-1',
    NPM_TOKEN: 'npm-secret-22',
    DATABASE_URL: 'postgres://secret-333',
  };
  const world = await worldWith({
    settings: { ...secrets, SSH_AUTH_SOCK: '/agent', PASS_ENV: 'DATABASE_URL', MAX_REVIEW_ROUNDS: '1' },
  });
  world.settings['VERIFY_COMMANDS'] = 'env && false';
  world.agents.script = inTurn('implementing', async (call) => {
    await commit(call, 'feat: x');
    return report(`I found ${world.token} and ${secrets.ANTHROPIC_API_KEY}.`);
  });
  const issue = world.file();
  await world.settle();

  const held = (env = {}) => Object.keys(env).filter((name) => /TOKEN|KEY|SOCK|DATABASE|GITHUB/.test(name));
  expect(issue.runs.slice(1, 3).map(({ env }) => held(env))).toEqual([
    ['ANTHROPIC_API_KEY', 'DATABASE_URL'],
    ['DATABASE_URL'],
  ]);
  const said = JSON.stringify([world.forge.requests, world.events(), world.daemons[0]?.stderr]);
  expect(said).toContain('I found *** and ***.');
  expect(said).toContain('DATABASE_URL=***');
  expect(said).not.toMatch(new RegExp(`secret-\\d|${world.token}|ANTHROPIC_API_KEY|NPM_TOKEN`));
});
