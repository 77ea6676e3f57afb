import { commit, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { atWrite, crash, inTurn, worldWith, writesOf } from './setup.ts';

/** The settings of a second machine, with its own clone and worktrees, that serves the same repository with no fleet. */
async function secondHost(world: World) {
  const clone = world.path('birch/app');
  await world.git(world.directory, 'clone', '--quiet', world.repo.gitDirectory, clone);
  return { ORCHESTRATOR_HOST: 'birch', TARGET_REPO_ROOT: clone, REPO: 'acme/app' };
}

test('D23 another host’s job is left alone until its timeout, with one warning, and what it left is never published', async () => {
  const world = await worldWith({ settings: { DECOMPOSE: 'off' } });
  const birch = await secondHost(world);
  world.agents.script = inTurn('implementing', async (call) => {
    await commit(call, 'feat: left behind', 'left.txt');
    await world.daemons[0]?.stop('SIGKILL');
    return {};
  });
  const issue = world.file();
  await world.start().exited;
  const killedAt = Date.now();
  const writes = writesOf(world);
  const said = (await world.settle(birch)).stderr + (await world.settle(birch)).stderr;
  expect([writesOf(world), issue.runs.length, said.match(/is left alone until/g)?.length]).toEqual([writes, 1, 1]);

  issue.editState({ job: { ...(issue.state['job'] as object), expires_at: '2020-01-01T00:00:00+00:00' } });
  await world.settle(birch);
  expect([issue.state['agent_runs_used'], issue.pings.length]).toEqual([4, 1]);

  // A change within seconds of the first host's own label looks to it like a lagging read, which it would wait out.
  await world.until(() => Date.now() > killedAt + 3000);
  issue.reply('Add a line.');
  await world.settle();
  const files = await world.git(world.repo.gitDirectory, 'ls-tree', '-r', '--name-only', issue.branch);
  expect([files.split('\n'), issue.pings.length]).toEqual([['README.md', 'work/issue-1.txt'], 2]);
  expect(await world.git(world.clone, 'log', '--format=%s', '--glob=refs/orchestrator')).toContain('left behind');
});

test.for([
  { does: 'finishes a pushed commit', at: /git-receive-pack/, developers: 1 },
  { does: 'pays again for a commit that it lacks', at: /^PATCH .*candidate/, developers: 2 },
])('D23 another host $does', async ({ at, developers }) => {
  const world = await worldWith({ settings: { DECOMPOSE: 'off' } });
  const birch = await secondHost(world);
  const issue = world.file();
  atWrite(world, at, () => crash(world));
  await world.start().exited;
  await world.settle(birch);
  expect(issue.runStages.filter((stage) => stage === 'implementing')).toHaveLength(developers);
  expect([issue.state['agent_runs_used'], issue.pulls.length, issue.pings.length]).toEqual([developers + 2, 1, 1]);
});
