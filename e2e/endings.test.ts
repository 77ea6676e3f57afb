import { existsSync, writeFileSync } from 'node:fs';
import { commit, OPERATOR, report } from '@org/testing';
import { expect, test } from 'vitest';
import { atWrite, crash, inTurn, worldWith, writesOf } from './setup.ts';

test('LBL-10 a pull request closed unmerged ends it as rejected, and that label is inert', async () => {
  const world = await worldWith();
  const issue = world.file();
  await world.settle();
  world.repo.editIssue(OPERATOR, issue.pull.number, { state: 'closed' });
  await world.settle();
  expect([issue.labels, issue.isOpen, existsSync(issue.worktree)]).toEqual([['rejected'], false, false]);
  expect(issue.posts.at(-1)).toContain(':receipt:');

  const writes = writesOf(world);
  issue.edit({ state: 'open' });
  issue.reply('/orchestrator continue');
  await world.settle();
  expect(writesOf(world)).toEqual(writes);
});

test('LBL-10 TICK-6 an issue closed during a run is rejected, and keeps its commits', async () => {
  const world = await worldWith();
  const issue = world.file();
  world.agents.script = inTurn('implementing', async (call) => {
    await commit(call, 'feat: half of it');
    issue.edit({ state: 'closed' });
    return report();
  });
  await world.settle();
  expect([issue.labels, issue.pulls, issue.runs.length]).toEqual([['rejected'], [], 2]);
  expect(issue.posts.at(-1)).toContain('2 agent runs · 240 tokens · $0.02');
  expect(await world.git(issue.worktree, 'log', '-1', '--format=%s')).toBe('feat: half of it');
});

test('LBL-10 a merge while the daemon is down in the middle of a plan ends it as done', async () => {
  const world = await worldWith();
  const issue = world.file();
  atWrite(world, /POST .*app\/pulls /, () => crash(world, () => issue.merge()));
  await world.settle();
  expect([issue.labels, issue.pulls.length]).toEqual([['done'], 1]);
});

test('TICK-6 a closed issue starts no agent and, before implementing, is not written to', async () => {
  const world = await worldWith();
  for (const labels of [[], ['workflow:decomposing'], ['workflow:ready']])
    world.file({ labels }).edit({ state: 'closed' });
  const late = world.file();
  let writes: string[] = [];
  world.agents.script = () => {
    late.edit({ state: 'closed' });
    writes = writesOf(world);
    return undefined;
  };
  await world.settle();
  expect([writesOf(world), late.runStages, world.agents.runs.length]).toEqual([writes, ['decomposing'], 1]);
  expect(writes.filter((write) => /issues\/[123]\b/.test(write))).toEqual([]);
});

test('OBS-3 an ending with no run posts no receipt', async () => {
  const world = await worldWith();
  const issue = world.file({ labels: ['workflow:implementing'] });
  issue.edit({ state: 'closed' });
  await world.settle();
  expect([issue.labels, issue.posts]).toEqual([['rejected'], []]);
});

test.for([
  { left: 'a loose file', kept: true, name: 'notes.txt', committed: false },
  { left: 'an unpushed commit', kept: true, name: 'notes.txt', committed: true },
  { left: 'an ignored file of a person’s', kept: true, name: 'notes.log', committed: false },
  { left: 'only what a build made', kept: false, name: 'build.log', committed: false },
])('D9 with $left in the worktree, an ending keeps it: $kept', async ({ kept, name, committed }) => {
  const world = await worldWith({
    files: { '.gitignore': '*.log\n' },
    settings: { VERIFY_COMMANDS: 'touch build.log' },
  });
  const issue = world.file();
  await world.settle();
  writeFileSync(`${issue.worktree}/${name}`, 'mine');
  if (committed) {
    await world.git(issue.worktree, 'add', '-A');
    await world.git(issue.worktree, 'commit', '-qm', 'Mine');
  }
  await issue.merge();
  await world.settle();
  expect([issue.labels, existsSync(`${issue.worktree}/${name}`)]).toEqual([['done'], kept]);
});

test('D9 a remote branch that moved after the merge is kept', async () => {
  const world = await worldWith();
  const issue = world.file();
  await world.settle();
  await issue.merge();
  const later = await world.repo.commit(issue.branch, { files: { 'later.txt': 'x' }, message: 'Later' });
  await world.settle();
  expect([issue.labels, await world.repo.head(issue.branch)]).toEqual([['done'], later]);
});

test('D9 an ending keeps an edit that git has been told to overlook', async () => {
  const world = await worldWith({ settings: { DECOMPOSE: 'off', MAX_AGENT_RUNS_PER_ISSUE: '1' } });
  const issues = { '--skip-worktree': world.file(), '--assume-unchanged': world.file() };
  await world.settle();
  for (const [flag, issue] of Object.entries(issues)) {
    await world.git(issue.worktree, 'update-index', flag, 'README.md');
    writeFileSync(`${issue.worktree}/README.md`, 'Mine');
    await issue.merge();
  }
  await world.settle();
  for (const { labels, worktree } of Object.values(issues))
    expect([labels, existsSync(`${worktree}/README.md`)]).toEqual([['done'], true]);
});
