import { existsSync, writeFileSync } from 'node:fs';
import { commit, OPERATOR, report } from '@org/testing';
import { expect, test } from 'vitest';
import { atWrite, crash, inTurn, STRAIGHT_THROUGH, worldWith, writesOf } from './setup.ts';

test('LBL-1 outsiders, deleted authors and pull requests are left alone', async () => {
  const world = await worldWith();
  world.file({ by: 'stranger' });
  world.file({ by: 'stranger', labels: ['workflow:ready'] });
  world.file({ by: null, body: null });
  await world.repo.commit('feature', { files: { 'a.txt': 'a' }, message: 'Add a' });
  await world.repo.createPull(OPERATOR, { title: 'A', head: 'feature', base: 'main' });
  await world.settle();
  expect([writesOf(world), world.agents.runs]).toEqual([[], []]);
});

test('a trusted person can label an outsider’s issue, and an empty body is no obstacle', async () => {
  const world = await worldWith();
  const issue = world.file({ by: 'stranger', body: null });
  issue.label('Workflow:Ready');
  await world.settle();
  expect(issue.labels).toEqual(['in_review']);
  expect(issue.posts[0]).toContain('picking this up');
});

test('an issue whose label was removed is not picked up again', async () => {
  const world = await worldWith();
  const issue = world.file();
  await world.settle();
  issue.unlabel('in_review');
  await world.settle();
  expect([issue.labels, issue.runStages]).toEqual([[], STRAIGHT_THROUGH]);
});

test('with DECOMPOSE off, work starts at implementing', async () => {
  const world = await worldWith({ settings: { DECOMPOSE: 'off' } });
  const issues = [world.file(), world.file({ labels: ['workflow:decomposing'] })];
  await world.settle();
  for (const issue of issues) expect(issue.runStages).toEqual(STRAIGHT_THROUGH.slice(1));
});

test.for(['backlog', 'Paused'])('LBL-3 %s holds an issue and its commands, and takes no slot', async (label) => {
  const world = await worldWith();
  const [held, other] = [world.file({ labels: [label] }), world.file()];
  held.reply('/orchestrator continue');
  await world.settle();
  expect([held.labels, held.posts, held.state, other.pings.length]).toEqual([[label], [], {}, 1]);

  held.unlabel(label);
  await world.settle();
  expect(held.pings).toHaveLength(1);
});

test.for(STRAIGHT_THROUGH)('LBL-4 nothing follows a run in %s during which the issue was paused', async (stage) => {
  const world = await worldWith();
  const issue = world.file();
  let writesAtPause = 0;
  world.agents.script = inTurn(stage, () => {
    issue.label('paused');
    writesAtPause = writesOf(world).length;
    return undefined;
  });
  await world.settle();
  await world.settle();
  expect(writesOf(world)).toHaveLength(writesAtPause);

  issue.unlabel('paused');
  await world.settle();
  expect([issue.runStages, issue.pings.length]).toEqual([STRAIGHT_THROUGH, 1]);
});

test('D8 a `paused` added during a relabel survives it, and holds the issue', async () => {
  const world = await worldWith();
  const issue = world.file();
  atWrite(world, /POST .*issues\/1\/labels.*workflow:implementing/, () => issue.label('paused'));
  await world.settle();
  expect([issue.labels, issue.runStages]).toEqual([['paused', 'workflow:implementing'], ['decomposing']]);
});

test('D8 LBL-7 TICK-8 of two workflow labels the later wins, and a person may move an issue anywhere', async () => {
  const world = await worldWith({ settings: { WORKFLOW_TRANSITION_GUARD: 'enforce' } });
  const issue = world.file();
  await world.settle();
  issue.label('workflow:validating');
  await world.settle();
  expect(issue.runStages).toEqual([...STRAIGHT_THROUGH, 'validating', 'documenting']);
  expect(issue.labels).toEqual(['in_review']);
});

test('TICK-8 an issue that waited for a slot is read again before it runs', async () => {
  const world = await worldWith();
  const issues = [world.file(), world.file()];
  world.agents.script = inTurn('decomposing', async ({ issue: running }) => {
    const waiting = issues.find(({ number }) => number !== running);
    await world.until(() => waiting?.state['pickup_comment_id']);
    waiting?.relabel('workflow:implementing');
    return undefined;
  });
  await world.settle();
  expect(issues.map(({ runStages }) => runStages[0] ?? '').toSorted()).toEqual(['decomposing', 'implementing']);
});

test('a relabel during a run sets its result aside, and still counts its cost', async () => {
  const world = await worldWith();
  const issue = world.file();
  world.agents.script = inTurn('decomposing', () => void issue.relabel('workflow:implementing'));
  await world.settle();
  expect(issue.posts.join()).not.toContain('fits one pull request');
  expect(issue.state).toMatchObject({ issue_agent_runs: 4 });
});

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
