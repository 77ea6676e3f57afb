import { report, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { deliveryWorld, isOnBase, moveBase, settledIssue } from './delivering.ts';
import { inTurn, runsGiven } from './setup.ts';

async function takeOut(world: World, sha: string): Promise<undefined> {
  await world.git(world.repo.gitDirectory, 'update-ref', 'refs/heads/main', `${sha}^`);
  await moveBase(world);
}

test('a commit that was taken out of the base is not brought back unless a person says so', async () => {
  const world = await deliveryWorld();
  const removed = await moveBase(world, 'secret.txt');
  const issue = await settledIssue(world);
  const head = await world.repo.head(issue.branch);
  await takeOut(world, removed);
  await world.settle();
  expect([issue.park, await world.repo.head(issue.branch)]).toEqual(['base_rewritten', head]);
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([await isOnBase(world, issue), issue.pings.length]).toEqual([true, 2]);
});

test('a base that is rewritten before the first push parks, and the command in the notice lets the work go on', async () => {
  const world = await deliveryWorld();
  const removed = await moveBase(world, 'secret.txt');
  world.agents.script = inTurn(
    'implementing',
    () => takeOut(world, removed),
    () => report(),
  );
  const issue = await settledIssue(world);
  expect([issue.park, await world.repo.head(issue.branch)]).toEqual(['base_rewritten', undefined]);

  const [, command = ''] = /`git (rebase [^`]+)`/.exec(issue.posts.at(-1) ?? '') ?? [];
  await world.git(issue.worktree, ...command.split(' '));
  await world.settle();
  expect([await issue.subjects(), issue.pings.length]).toEqual([['feat: add the work file (#2)'], 1]);
  expect(await world.git(world.repo.gitDirectory, 'ls-tree', '--name-only', issue.branch)).not.toContain('secret');
});

test('a checkout with no work in it simply follows a rewritten base', async () => {
  const world = await deliveryWorld({ script: inTurn('implementing', () => 'Which file?') });
  const removed = await moveBase(world, 'secret.txt');
  const issue = await settledIssue(world);
  await takeOut(world, removed);
  issue.reply('Any.');
  await world.settle();
  expect([issue.pings.length, runsGiven(issue, 'Any.').length]).toEqual([1, 1]);
  expect(await world.git(world.repo.gitDirectory, 'ls-tree', '--name-only', issue.branch)).not.toContain('secret');
});

test('SYNC-6 a base with another history parks', async () => {
  const world = await deliveryWorld();
  const issue = await settledIssue(world);
  const root = await world.git(world.repo.gitDirectory, 'commit-tree', '-m', 'Anew', 'main^{tree}');
  await world.git(world.repo.gitDirectory, 'update-ref', 'refs/heads/main', root);
  await world.settle();
  expect(issue.park).toBe('base_rewritten');
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.park, issue.posts.at(-1)]).toEqual([
    'auto_base_rebase_failed',
    expect.stringContaining('unrelated histories'),
  ]);
  issue.relabel('workflow:resolving_conflict');
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['rebase_failed_no_files', 3]);
});

test('a pull request whose base is not the configured one is neither rebased nor reviewed', async () => {
  const world = await deliveryWorld();
  const issue = await settledIssue(world);
  const head = await world.repo.head(issue.branch);
  await world.repo.commit('release', { files: { 'release.txt': 'x' }, message: 'Release' });
  await world.git(world.clone, 'fetch', '-q', world.repo.gitDirectory, 'release:refs/remotes/origin/release');
  await world.settle({ BASE_BRANCH: 'release' });
  expect([issue.park, await world.repo.head(issue.branch), issue.runs.length]).toEqual([
    'pull_request_retargeted',
    head,
    3,
  ]);
  await world.settle();
  expect(issue.park).toBeUndefined();
});
