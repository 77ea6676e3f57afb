import { OPERATOR, workFile, type IssueView, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { deliveryWorld, settledIssue, TO_THE_PING } from './delivering.ts';
import { inTurn } from './setup.ts';

type Conclusion = 'success' | 'failure' | 'cancelled' | undefined;

async function check(world: World, branch: string, name: string, conclusion: Conclusion, log = '') {
  const status = conclusion ? 'completed' : 'in_progress';
  world.repo.setCheckRun((await world.repo.head(branch)) ?? '', { name, status, conclusion, log });
}

/** An issue that has got as far as waiting for the check that its base has. */
async function awaitingCi(world: World): Promise<IssueView> {
  await check(world, 'main', 'test', 'success');
  const issue = world.file();
  await world.settle();
  expect([issue.labels, issue.pings, issue.park]).toEqual([['in_review'], [], undefined]);
  return issue;
}

test('D12 the ping waits for checks and statuses, and the newest run of each wins', async () => {
  const world = await deliveryWorld();
  const issue = await awaitingCi(world);
  const head = (await world.repo.head(issue.branch)) ?? '';
  world.repo.setStatus(head, { context: 'lint', state: 'pending' });
  await check(world, issue.branch, 'test', 'cancelled');
  await world.settle();
  await check(world, issue.branch, 'test', 'success');
  await world.settle();
  expect(issue.pings).toEqual([]);

  const daemon = world.start();
  await world.until(() => daemon.stderr.includes('Serving'));
  world.repo.setStatus(head, { context: 'lint', state: 'success' });
  await world.until(() => issue.pings.length > 0);
  expect(issue.runStages).toEqual(TO_THE_PING);
});

test.for([true, false])(
  'D12 EV-16 a failure outranks pending, and its log reaches the developer (checks readable: %s)',
  async (readable) => {
    const world = await deliveryWorld({ settings: { MAX_REVIEW_ROUNDS: '1' } });
    world.repo.settings.checksReadable = readable;
    const issue = await awaitingCi(world);
    const log = `${'noise\n'.repeat(100_000)}2027-01-01T00:00:00.0Z \u001b[31mexpected 2, got 1 ${world.token}\n##[error]Exit 1\n${'Cleaning up\n'.repeat(1000)}`;
    await check(world, issue.branch, 'slow', undefined);
    await check(world, issue.branch, 'test', 'failure', log);
    await world.settle();
    expect(issue.runs[3]).toMatchObject({
      stage: 'fixing',
      prompt: expect.stringContaining('\nexpected 2, got 1 ***\n##[error]Exit 1\n```'),
    });
    expect(issue.runs[3]?.prompt.length).toBeLessThan(10_000);

    await check(world, issue.branch, 'test', 'success');
    await world.settle();
    expect([issue.pings.length, issue.posts.filter((post) => post.includes(`@${OPERATOR}`)).length]).toEqual([1, 1]);
  },
);

test('D12 after its rounds it parks, and continue buys one more', async () => {
  const world = await deliveryWorld({ settings: { MAX_CI_ROUNDS: '1' } });
  const issue = await awaitingCi(world);
  const failAgain = async () => {
    world.repo.setStatus((await world.repo.head(issue.branch)) ?? '', {
      context: 'build',
      state: 'error',
      description: 'No such module',
    });
    await world.settle();
  };
  await failAgain();
  await failAgain();
  expect([issue.park, issue.runs.length, issue.posts.at(-1)]).toEqual([
    'ci_failed',
    6,
    expect.stringContaining('No such module'),
  ]);
  issue.reply('/orchestrator continue');
  await world.settle();
  await failAgain();
  expect([issue.park, issue.runs.length]).toEqual(['ci_failed', 9]);
});

test('D12 a check that also fails on the base is named in the ping, and stays excused when the base is mended', async () => {
  const world = await deliveryWorld();
  const issue = await awaitingCi(world);
  for (const branch of ['main', issue.branch]) await check(world, branch, 'test', 'failure');
  await world.settle();
  expect(issue.pings).toEqual([expect.stringContaining('on the base branch too: `test`')]);
  await check(world, 'main', 'test', 'success');
  await world.settle();
  expect(issue.runStages).toEqual(TO_THE_PING);
});

test.for([true, false])(
  'D12 a job is neither hidden nor excused by its namesake in another workflow (checks readable: %s)',
  async (readable) => {
    const world = await deliveryWorld();
    world.repo.settings.checksReadable = readable;
    const issue = await awaitingCi(world);
    for (const [branch, workflow, conclusion] of [
      ['main', 1, 'failure'],
      [issue.branch, 2, 'failure'],
      [issue.branch, 1, 'success'],
    ] as const) {
      const run = { name: 'test', status: 'completed', workflow, conclusion, log: `in workflow ${workflow}` } as const;
      world.repo.setCheckRun((await world.repo.head(branch)) ?? '', run);
    }
    await world.settle();
    expect([issue.pings, issue.runs[3]?.prompt]).toEqual([[], expect.stringContaining('in workflow 2')]);
  },
);

test('D12 with no checks anywhere, the ping goes out after the grace period and not before', async () => {
  const world = await deliveryWorld();
  const issue = world.file();
  await world.settle({ CI_GRACE_SECONDS: undefined });
  expect([issue.labels, issue.pings]).toEqual([['in_review'], []]);
  world.start(['serve'], { CI_GRACE_SECONDS: '3' });
  await world.until(() => issue.pings.length > 0);
});

test('D12 checks that never finish park, and the ping follows if they do after all', async () => {
  const world = await deliveryWorld();
  const issue = await awaitingCi(world);
  await check(world, issue.branch, 'test', undefined);
  await world.settle({ CI_TIMEOUT: '0.1' });
  expect([issue.park, issue.posts.at(-1)]).toEqual(['ci_timeout', expect.stringContaining('Waiting for `test`')]);
  await check(world, issue.branch, 'test', 'success');
  await world.settle();
  expect([issue.park, issue.pings.length]).toEqual([undefined, 1]);
});

test('EV-16 CI that cannot be read is not green', async () => {
  const world = await deliveryWorld();
  const issue = world.file();
  let status = 502;
  let failures = 0;
  world.forge.intercept = ({ path }) => (/check-runs|actions/.test(path) ? (failures++, { status }) : undefined);
  world.start();
  await world.until(() => failures > 4);
  expect([issue.pings, issue.park]).toEqual([[], undefined]);
  status = 403;
  await world.until(() => issue.park === 'ci_unreadable');
  expect(issue.pings).toEqual([]);
});

test('EV-16 a conflicted pull request, on which no workflow runs, is not green', async () => {
  const world = await deliveryWorld({ settings: { BASE_SYNC: 'off' } });
  world.agents.script = inTurn('documenting', async () => {
    await world.repo.commit('main', { files: { [workFile({ issue: 1 })]: 'clash\n' }, message: 'Clash' });
    return undefined;
  });
  const issue = await settledIssue(world);
  expect([issue.park, issue.pings]).toEqual(['unmergeable', []]);
});

test('D12 a check that first shows up and fails after the ping goes to the developer', async () => {
  const world = await deliveryWorld();
  const issue = await settledIssue(world);
  await check(world, issue.branch, 'nightly', 'failure', 'it broke');
  await world.settle();
  expect([issue.runs[3]?.prompt, issue.pings.length]).toEqual([expect.stringContaining('it broke'), 2]);
});

test('D12 a token that may not read CI parks once, and the ping follows by itself when it may', async () => {
  const world = await deliveryWorld();
  world.forge.intercept = ({ path }) =>
    path.endsWith('/status') ? { status: 403, message: 'Resource not accessible by personal access token' } : undefined;
  const issue = await settledIssue(world);
  expect([issue.park, issue.pings, issue.posts.at(-1)]).toEqual([
    'ci_unreadable',
    [],
    expect.stringContaining('`CI_FEEDBACK=off`'),
  ]);
  world.forge.intercept = undefined;
  await world.settle();
  expect([issue.park, issue.pings.length, issue.runStages]).toEqual([undefined, 1, TO_THE_PING]);
});

test('with CI_FEEDBACK off the ping waits for no check, and a failure goes to nobody', async () => {
  const world = await deliveryWorld();
  const issue = await awaitingCi(world);
  await check(world, issue.branch, 'test', 'failure');
  await world.settle({ CI_FEEDBACK: 'off' });
  await world.settle({ CI_FEEDBACK: 'off' });
  expect([issue.labels, issue.pings.length, issue.runStages]).toEqual([['in_review'], 1, TO_THE_PING]);
});
