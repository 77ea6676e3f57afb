import { OPERATOR } from '@org/testing';
import { expect, test } from 'vitest';
import { atWrite, inTurn, runsGiven, STRAIGHT_THROUGH, usePlugin, worldWith, writesOf } from './setup.ts';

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
  expect([held.pings.length, held.posts.filter((post) => post.includes('did nothing')).length]).toEqual([1, 1]);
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

test('IN-7 a relabel during a run sets its result aside, leaves its input unread, and still counts its cost', async () => {
  const world = await worldWith();
  const issue = world.file();
  issue.reply('Mind the gap.');
  world.agents.script = inTurn('decomposing', () => void issue.relabel('workflow:implementing'));
  await world.settle();
  expect(issue.posts.join()).not.toContain('fits one pull request');
  expect(runsGiven(issue, 'Mind the gap.').map(({ stage }) => stage)).toEqual(['decomposing', 'implementing']);
  expect(issue.state).toMatchObject({ issue_agent_runs: 4 });
});

test('LBL-6 LBL-7 an undeclared move and a child with a control label cost one park each, and staying put is no move', async () => {
  const world = await worldWith({ settings: { POLL_INTERVAL: '600', WORKFLOW_TRANSITION_GUARD: 'enforce' } });
  const child = { index: 0, title: 'A', body: 'A', receipt: 'r', since: '2020-01-01T00:00:00+00:00', consumes: false };
  usePlugin(
    world,
    `({ plan, wait }) => ({ name: 'odd', stages: [
      { name: 'jump', decide: () => plan().goTo('done') },
      { name: 'breed', decide: () => plan().effect({ ...${JSON.stringify(child)}, kind: 'create_child', stage: 'paused' }) },
      { name: 'stay', decide: ({ state }) => (state.stayed ? wait('it has') : plan().set({ stayed: true }).goTo('stay')) },
    ] })`,
  );
  const issues = ['jump', 'breed', 'stay'].map((stage) => world.file({ labels: [`workflow:${stage}`] }));
  await world.settle();
  expect(issues.map(({ labels, park, posts }) => [...labels, park, posts])).toEqual([
    ['workflow:jump', 'step_failed', [expect.stringContaining('not a declared transition')]],
    ['workflow:breed', 'step_failed', [expect.stringContaining('paused')]],
    ['workflow:stay', undefined, []],
  ]);
  expect([world.repo.issues().length, issues[2]?.state['stayed']]).toEqual([3, true]);
});
