import { existsSync, readFileSync } from 'node:fs';
import { commit } from '@org/testing';
import { expect, test } from 'vitest';
import { forever, inTurn, isRunning, STRAIGHT_THROUGH, worldWith } from './setup.ts';

test.for([
  { signal: 'SIGTERM', code: 143 },
  { signal: 'SIGINT', code: 130 },
] as const)(
  'TICK-12 RUN-16 RUN-7 $signal stops the agent, admits nothing more, and the run is replayed later',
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
    const counts = ['agent_runs_used', 'issue_agent_runs', 'retry_count'].map((key) => issue?.state[key] ?? 0);
    expect([issue?.park, counts]).toEqual([undefined, [1, 0, 0]]);

    await world.settle({ MAX_RETRIES_PER_DAY: '1' });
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
  const world = await worldWith({
    script: inTurn('validating', async (call) => (await call.sh('echo x > stray.txt'), forever())),
  });
  const issue = world.file();
  const daemon = world.start();
  await world.until(() => existsSync(`${issue.worktree}/stray.txt`));
  await daemon.stop();
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['reviewer_dirty', 3]);
});
