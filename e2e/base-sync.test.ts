import { writeFileSync } from 'node:fs';
import { OPERATOR, workFile } from '@org/testing';
import { expect, test } from 'vitest';
import { deliveryWorld, isOnBase, moveBase, postsWith, settledIssue, TO_THE_PING } from './delivering.ts';
import { forever, inTurn, runsGiven } from './setup.ts';

const WORK = workFile({ issue: 1 });
const REFRESH = ['validating', 'validating', 'documenting'];

test('SYNC-1 SYNC-2 SYNC-10 SYNC-11 SYNC-13 a running daemon fetches a moved base once, and each head gets a new report and new evidence', async () => {
  const world = await deliveryWorld();
  const issues = [world.file(), world.file()];
  await world.settle();
  for (const issue of issues) issue.editState({ review_round: 2 });
  const daemon = world.start();
  await world.until(() => daemon.stderr.includes('Serving'));
  const fetches = () =>
    world
      .git(world.clone, 'reflog', 'show', '--format=%gs', 'origin/main')
      .then((log) => log.split('\n').filter((line) => line.startsWith('fetch')));
  await moveBase(world);
  await world.until(() => issues.every(({ pings }) => pings.length === 2));

  expect(await fetches()).toHaveLength(1);
  expect(world.events().filter(({ event }) => event === 'base_rebased')).toHaveLength(2);
  for (const issue of issues) {
    const head = await world.repo.head(issue.branch);
    expect([await isOnBase(world, issue), postsWith(issue, 'Rebased onto').length, issue.runStages.slice(3)]).toEqual([
      true,
      1,
      REFRESH,
    ]);
    expect(issue.state).toMatchObject({
      review_round: 0,
      developer_report_current: { sha: head },
      verification_evidence_current: { tested: head },
    });
    expect(issue.runs[4]?.prompt).not.toContain('REUSED');
    expect(await issue.subjects()).toEqual([`feat: add the work file (#${issue.pull.number})`]);
  }
});

test.for(['validating', 'documenting'])(
  'SYNC-2 a base that moves during %s is followed before the ping',
  async (stage) => {
    const world = await deliveryWorld();
    world.agents.script = inTurn(stage, async () => void (await moveBase(world)));
    const issue = await settledIssue(world);
    expect([await isOnBase(world, issue), postsWith(issue, 'Rebased onto').length, issue.pings.length]).toEqual([
      true,
      1,
      1,
    ]);
  },
);

test('SYNC-2 feedback that waits is fixed on the rebased head, and that fix brings the report', async () => {
  const world = await deliveryWorld();
  const issue = await settledIssue(world);
  await moveBase(world);
  issue.reply('Add a line.');
  await world.settle();
  expect([issue.runStages.slice(3), await isOnBase(world, issue), runsGiven(issue, 'Add a line.').length]).toEqual([
    ['fixing', 'validating', 'documenting'],
    true,
    1,
  ]);
});

test('SYNC-10 several moves before the review starts cost one review', async () => {
  const world = await deliveryWorld();
  const issue = await settledIssue(world);
  await moveBase(world);
  await moveBase(world);
  world.agents.script = inTurn('validating', async () => void (await moveBase(world)));
  await world.settle();
  expect([
    issue.runs.slice(3).filter(({ role }) => role === 'reviewer').length,
    postsWith(issue, 'Rebased onto').length,
    issue.pings.length,
  ]).toEqual([1, 2, 2]);
});

test.for([
  { park: 'agent_question', rebased: true },
  { park: 'agent_timeout', rebased: false },
])(
  'SYNC-1 SYNC-4 with no pull request, commits under $park are rebased locally: $rebased',
  async ({ park, rebased }) => {
    const world = await deliveryWorld({ script: rebased ? () => 'Which file?' : forever });
    const issue = world.file();
    await world.settle(rebased ? {} : { AGENT_TIMEOUT: '0.5' });
    expect(issue.park).toBe(park);
    writeFileSync(`${issue.worktree}/mine`, 'x');
    await world.git(issue.worktree, 'add', '-A');
    await world.git(issue.worktree, 'commit', '-qm', 'feat: by hand');

    let files = '';
    world.agents.script = async ({ sh }) => ((files = await sh('ls')), 'And now?');
    await moveBase(world);
    issue.reply('Go on.');
    await world.settle();
    expect([files.includes('other'), files.includes('mine'), await world.repo.head(issue.branch)]).toEqual([
      rebased,
      true,
      undefined,
    ]);
    expect(issue.runs.at(-1)?.prompt).toContain('Go on.');
  },
);

test.for([
  { mode: 'needed', given: 'a conflict', rebased: true },
  { mode: 'needed', given: 'branch protection', rebased: true },
  { mode: 'always', given: 'a person’s approval', rebased: false },
  { mode: 'always', given: 'a request for changes', rebased: false },
])('D19 under $mode with $given, the branch is rebased: $rebased', async ({ mode, given, rebased }) => {
  const world = await deliveryWorld({ settings: { BASE_SYNC: mode } });
  const issue = await settledIssue(world);
  world.repo.settings.requiresUpToDate = given === 'branch protection';
  if (given.endsWith('approval')) world.repo.review(OPERATOR, issue.pull.number, { event: 'APPROVE' });
  if (given.endsWith('changes')) {
    world.agents.script = inTurn('fixing', () => 'ACK: nothing to change');
    world.repo.review(OPERATOR, issue.pull.number, { event: 'REQUEST_CHANGES', body: 'Not yet.' });
    await world.settle();
  }
  const runs = issue.runs.length;
  await moveBase(world, given === 'a conflict' ? WORK : undefined);
  await world.settle();
  expect([await isOnBase(world, issue), issue.runs.length > runs]).toEqual([rebased, rebased]);
});

test.for([
  { mode: 'always', rebases: 3 },
  { mode: 'needed', rebases: 0 },
])(
  'D19 three pull requests that are merged one by one under $mode cost $rebases rebases, of three runs each',
  async ({ mode, rebases }) => {
    const world = await deliveryWorld({ settings: { BASE_SYNC: mode } });
    const issues = [world.file(), world.file(), world.file()];
    await world.settle();
    for (const issue of issues) {
      await issue.merge();
      await world.settle();
    }
    expect(issues.map(({ labels }) => labels.join())).toEqual(['done', 'done', 'done']);
    expect(world.agents.runs).toHaveLength(issues.length * TO_THE_PING.length + rebases * 3);
  },
);
