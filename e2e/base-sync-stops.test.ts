import { writeFileSync } from 'node:fs';
import { approve, commit, report, type IssueView, type Script } from '@org/testing';
import { expect, test } from 'vitest';
import {
  deliveryWorld,
  fileEach,
  FORCED,
  isOnBase,
  moveBase,
  postsWith,
  settledIssue,
  verifiedAt,
} from './delivering.ts';
import { atWrite, crash, inTurn, refusePushes, runsGiven } from './setup.ts';

const REFRESH = ['validating', 'validating', 'documenting'];

test('SYNC-4 SYNC-5 LBL-3 a pull request that is held, parked, in use or ended is not rebased', async () => {
  const world = await deliveryWorld();
  const changes: ((issue: IssueView) => unknown)[] = [
    (issue) => issue.label('paused'),
    (issue) => issue.editState({ awaiting_human: true, park_reason: 'agent_question' }),
    (issue) => issue.relabel('question'),
    (issue) => writeFileSync(`${issue.worktree}/loose.txt`, ''),
    (issue) => issue.edit({ state: 'closed' }),
  ];
  const [free, ...issues] = [world.file(), ...changes.map(() => world.file())];
  await world.settle();
  const heads = () => Promise.all(issues.map(({ branch }) => world.repo.head(branch)));
  const before = await heads();
  for (const [index, issue] of issues.entries()) changes[index]?.(issue);
  await moveBase(world);
  await world.settle();
  expect([await heads(), await isOnBase(world, free)]).toEqual([before, true]);
  expect(issues.flatMap(({ park }) => park ?? [])).toEqual(['agent_question', 'question_answer']);
});

test('SYNC-4 a push that is waiting goes out before any rebase', async () => {
  const world = await deliveryWorld({ settings: { POLL_INTERVAL: '600' } });
  const issue = await settledIssue(world);
  const allow = refusePushes(world);
  issue.reply('Add a line.');
  await world.settle();
  const { sha } = issue.state['candidate'] as { sha: string };
  allow();
  await moveBase(world);
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([postsWith(issue, 'developer-report:')[1], await isOnBase(world, issue)]).toEqual([
    expect.stringContaining(`commit=${sha}`),
    true,
  ]);
});

test('SYNC-5 SYNC-6 a refused rebase leaves the branch as it was, and a reply retries it without becoming feedback', async () => {
  const world = await deliveryWorld();
  const issue = await settledIssue(world);
  const head = await world.repo.head(issue.branch);
  const allow = refusePushes(world, FORCED);
  await moveBase(world);
  await world.settle();
  expect([issue.park, await world.git(issue.worktree, 'rev-parse', 'HEAD')]).toEqual([
    'auto_base_rebase_push_failed',
    head,
  ]);

  allow();
  issue.reply('Force pushes are allowed now.');
  await world.settle();
  expect([issue.runStages.slice(3), runsGiven(issue, 'Force pushes'), await isOnBase(world, issue)]).toEqual([
    REFRESH,
    [],
    true,
  ]);
});

test.for(['rolled back', 'relabelled', 'dirtied', 'merged'])(
  'SYNC-7 SYNC-8 an unfinished rebase is not pushed if the issue was %s meanwhile',
  async (what) => {
    const world = await deliveryWorld();
    const issue = await settledIssue(world);
    const base = await moveBase(world);
    let stale = '';
    atWrite(world, /PATCH .*kind.{1,6}push/, () =>
      crash(world, async () => {
        stale = (issue.state['candidate'] as { sha: string }).sha;
        if (what === 'rolled back')
          await world.git(world.repo.gitDirectory, 'update-ref', `refs/heads/${issue.branch}`, `${base}~1`);
        else if (what === 'dirtied') writeFileSync(`${issue.worktree}/loose.txt`, '');
        else if (what === 'merged') await issue.merge();
        else issue.relabel('rejected');
      }),
    );
    await world.settle();
    expect([stale.length, (await world.repo.head(issue.branch)) === stale, postsWith(issue, 'Rebased onto')]).toEqual([
      40,
      false,
      [],
    ]);
  },
);

test('SYNC-11 anything but a written report parks with no review, and no report that is only pointed to pays', async () => {
  const world = await deliveryWorld();
  const pointing: Script = ({ issue }) => {
    const { number, body } = cases[issue - 1]!.issue.pull;
    return verifiedAt(`${world.forge.url}/acme/app/pull/${number}`, body ?? '');
  };
  const answers: [Script, string][] = [
    [pointing, 'report_undeliverable'],
    [async (call) => (await commit(call, 'fix: x'), report()), 'report_undeliverable'],
    [async ({ sh }) => (await sh('touch loose'), report()), 'dirty_worktree'],
    [() => 'ACK: same as before', 'report_undeliverable'],
  ];
  const cases = fileEach(
    world,
    answers.map(([answer, park]) => ({ park, script: inTurn('validating', approve, answer) })),
  );
  await world.settle();
  await moveBase(world);
  await world.settle();
  for (const { issue, park } of cases) expect([issue.park, issue.runs.length]).toEqual([park, 4]);

  const { issue } = cases[0]!;
  world.agents.script = inTurn('validating', pointing);
  issue.reply('Use the description.');
  await world.settle();
  expect([issue.runs.slice(4).map(({ role }) => role), postsWith(issue, 'developer-report:').length]).toEqual([
    ['developer', 'developer', 'reviewer', 'developer'],
    2,
  ]);
});

test('SYNC-12 with no room for the debt, nothing is pushed or announced', async () => {
  const world = await deliveryWorld();
  const issue = await settledIssue(world);
  const head = await world.repo.head(issue.branch);
  issue.editState({ padding: 'x'.repeat(63_600 - (issue.stateComment?.body.length ?? 0)) });
  await moveBase(world);
  await world.settle();
  expect([await world.repo.head(issue.branch), postsWith(issue, 'Rebased onto'), issue.labels, issue.park]).toEqual([
    head,
    [],
    ['in_review'],
    expect.stringMatching(/unrecorded_debt|state_full/),
  ]);
});
