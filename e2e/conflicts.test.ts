import { writeFileSync } from 'node:fs';
import { report, resolveConflict, workFile, type Script } from '@org/testing';
import { expect, test } from 'vitest';
import { deliveryWorld, isOnBase, moveBase, pushTo, settledIssue } from './delivering.ts';
import { inTurn, refusePushes, writesOf } from './setup.ts';

const WORK = workFile({ issue: 1 });

test('SYNC-3 a conflict is handed over stopped, with its paths, and a report in that run spares another', async () => {
  const world = await deliveryWorld({
    script: inTurn('resolving_conflict', async (call) => (await resolveConflict(call), report('Resolved.'))),
  });
  const issue = await settledIssue(world);
  await moveBase(world, WORK);
  await world.settle();
  expect(issue.runs[3]?.prompt).toContain(`- \`${WORK}\``);
  expect([issue.runStages.slice(3), issue.state['conflict_round'], issue.pings.length]).toEqual([
    ['resolving_conflict', 'validating', 'documenting'],
    1,
    2,
  ]);
});

test('SYNC-3 RUN-6 a branch that is up to date returns unpushed, and the rounds run out before any charge', async () => {
  const world = await deliveryWorld({ settings: { MAX_CONFLICT_ROUNDS: '1' } });
  const issue = await settledIssue(world);
  const pushes = () => writesOf(world).filter((write) => write.includes('receive-pack')).length;
  const before = pushes();
  issue.relabel('workflow:resolving_conflict');
  await world.settle();
  expect([issue.labels, issue.state['conflict_round'], pushes()]).toEqual([['in_review'], 1, before]);

  await moveBase(world, WORK);
  await world.settle();
  expect([issue.park, issue.state['agent_runs_used']]).toEqual(['conflict_cap', 5]);
  issue.reply('Once more.');
  await world.settle();
  expect(issue.pings).toHaveLength(3);
});

test('SYNC-3 a change that the base has already is not pushed as an empty branch', async () => {
  const world = await deliveryWorld();
  const issue = await settledIssue(world);
  const head = await world.repo.head(issue.branch);
  await world.repo.commit('main', { files: { [WORK]: 'feat: add the work file\n' }, message: 'The same' });
  issue.relabel('workflow:resolving_conflict');
  await world.settle();
  expect([await world.repo.head(issue.branch), issue.labels]).toEqual([head, ['in_review']]);
});

test('SYNC-3 a rebase that the developer leaves unfinished parks, and a reply finds it where it was', async () => {
  const world = await deliveryWorld({ script: inTurn('resolving_conflict', () => 'Which side?') });
  const issue = await settledIssue(world);
  await moveBase(world, WORK);
  await world.settle();
  expect([issue.park, issue.posts.at(-1)]).toEqual(['rebase_in_progress', expect.stringContaining('Which side?')]);
  issue.reply('Both.');
  await world.settle();
  expect([await isOnBase(world, issue), issue.pings.length]).toEqual([true, 2]);
});

test('SYNC-3 a rebase that the developer gave up is not pushed, and their question is asked', async () => {
  const giveUp: Script = async ({ sh }) => (
    await sh('git rebase --abort && git commit -q --allow-empty -m Note'),
    'Which side should win?'
  );
  const world = await deliveryWorld({ script: inTurn('resolving_conflict', giveUp) });
  const issue = await settledIssue(world);
  const head = await world.repo.head(issue.branch);
  await moveBase(world, WORK);
  await world.settle();
  expect([issue.park, await world.repo.head(issue.branch), issue.posts.at(-1)]).toEqual([
    'agent_question',
    head,
    expect.stringContaining('Which side should win?'),
  ]);
});

test.for(['a person pushes', 'the remote refuses'])(
  'SYNC-9 if %s during a resolution, it parks with both sides kept',
  async (what) => {
    const world = await deliveryWorld({ settings: { POLL_INTERVAL: '600' } });
    const issue = await settledIssue(world);
    let remote = await world.repo.head(issue.branch);
    world.agents.script = inTurn('resolving_conflict', async () => {
      if (what === 'the remote refuses') refusePushes(world);
      else remote = await pushTo(world, issue.branch);
      return undefined;
    });
    await moveBase(world, WORK);
    await world.settle();
    expect([issue.park, await world.repo.head(issue.branch)]).toEqual([
      what === 'a person pushes' ? 'diverged_branch' : 'push_failed',
      remote,
    ]);
    expect(await world.git(issue.worktree, 'show', `HEAD:${WORK}`)).toMatch(/^theirs\nfeat/);
  },
);

test('SYNC-10 "Update branch" is taken in and reviewed, owes no report, and what was resolved in it survives a later rebase', async () => {
  const world = await deliveryWorld({ settings: { SQUASH_ON_APPROVAL: 'off' } });
  const issue = await settledIssue(world);
  await moveBase(world, WORK);
  const mine = world.path('mine');
  await world.git(world.directory, 'clone', '-qb', issue.branch, world.repo.gitDirectory, mine);
  await world.git(mine, 'merge', 'origin/main').catch(() => writeFileSync(`${mine}/${WORK}`, 'my own resolution\n'));
  await world.git(mine, 'commit', '-qam', 'Update branch');
  await world.git(mine, 'push', '-q');
  await world.settle();
  expect(issue.runStages.slice(3)).toEqual(['validating', 'documenting']);

  await moveBase(world);
  await world.settle();
  expect([
    await world.git(world.repo.gitDirectory, 'show', `${issue.branch}:${WORK}`),
    await isOnBase(world, issue),
  ]).toEqual(['my own resolution', true]);
  expect(issue.runStages).not.toContain('resolving_conflict');
});
