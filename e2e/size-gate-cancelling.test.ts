import { type IssueView, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { lateFamily } from './family.ts';
import {
  addTwelveLines,
  adjudications,
  childrenIn,
  frozenCommit,
  implemented,
  isAdjudication,
  lateEvents,
  oversizedIn,
  QUESTION,
  saying,
  SINGLE,
  SMALL,
  SNAPSHOT,
  snapshots,
  SPLIT,
  splitOf,
  STEPS,
} from './oversized.ts';
import { atWrite, crash, refusePushes, worldWith } from './setup.ts';

test.for([
  ['single', SINGLE],
  ['question', QUESTION],
])(
  'SIZE-20 a close while a %s waits cancels the cycle, closes the held pull request and keeps the commit',
  async ([, answer = '']) => {
    const world = await worldWith({ settings: SMALL, script: oversizedIn('documenting', answer) });
    const issue = await implemented(world);
    const [sha, runs] = [frozenCommit(issue), issue.runs.length];
    issue.edit({ state: 'closed' });
    await world.settle();
    expect([issue.labels, issue.park, issue.pull.state, issue.runs.length]).toEqual([
      ['rejected'],
      undefined,
      'closed',
      runs,
    ]);
    expect([await snapshots(world), await snapshots(world, world.clone)]).toEqual([[], [sha]]);
    expect(issue.pull.body).not.toContain('Do not merge');
  },
);

test.for(STEPS)(
  'SIZE-20 a close at %s starts nothing more, and ends in `rejected` once the children have ended',
  async ([, write, born]) => {
    const world = await worldWith({ settings: SMALL, script: oversizedIn('documenting', SPLIT) });
    const issue = world.file({ labels: ['workflow:implementing'] });
    let runs = -1;
    atWrite(world, write, () => {
      runs = world.agents.runs.length;
      issue.edit({ state: 'closed' });
    });
    await world.settle();
    const children = childrenIn(world);
    expect([world.agents.runs.length, issue.pull.state, issue.pull.body.includes('Do not merge')]).toEqual([
      runs,
      'closed',
      false,
    ]);
    expect(children.map(({ isOpen, labels }) => [isOpen, labels])).toEqual(
      Array.from({ length: born }, () => [true, ['workflow:blocked']]),
    );
    expect([issue.labels.includes('rejected'), (await snapshots(world)).length]).toEqual(
      born > 0 ? [false, 1] : [true, 0],
    );

    for (const child of children) child.edit({ state: 'closed' });
    await world.settle();
    expect([issue.labels, await snapshots(world), saying(issue, 'has cancelled').length]).toEqual([
      ['rejected'],
      [],
      1,
    ]);
  },
);

test('SIZE-7 SIZE-20 a close during the run cancels for good, even if the issue is reopened at once', async () => {
  const world = await worldWith({ settings: SMALL });
  const issue = world.file({ labels: ['workflow:implementing'] });
  world.agents.script = oversizedIn(
    'implementing',
    () => (issue.edit({ state: 'closed' }), issue.edit({ state: 'open' }), SPLIT),
  );
  await world.settle();
  expect([issue.labels, childrenIn(world), issue.runs.length]).toEqual([['rejected'], [], 2]);
});

test('SIZE-20 a close and a reopening while the daemon is down in the middle of a split make no further child', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('implementing', SPLIT) });
  const issue = world.file({ labels: ['workflow:implementing'] });
  atWrite(world, /^POST \S+\/issues /, () =>
    crash(world, () => (issue.edit({ state: 'closed' }), issue.edit({ state: 'open' }))),
  );
  await world.settle();
  expect([childrenIn(world).length, issue.state['late_cancelled'], world.agents.runs.length]).toEqual([1, true, 2]);
});

test('SIZE-20 a close while the daemon is down in the middle of the hold leaves no held pull request', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('documenting', SPLIT) });
  const issue = world.file({ labels: ['workflow:implementing'] });
  atWrite(world, /^PATCH \S+pulls/, () => crash(world, () => issue.edit({ state: 'closed' })));
  await world.settle();
  expect([issue.labels, issue.pull.state, issue.pull.body.includes('Do not merge'), adjudications(issue)]).toEqual([
    ['rejected'],
    'closed',
    false,
    [],
  ]);
});

test('SIZE-20 a close while paused is acted on after the pause', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('implementing', SINGLE) });
  const issue = await implemented(world);
  issue.label('paused');
  issue.edit({ state: 'closed' });
  await world.settle();
  expect(issue.labels).toEqual(['workflow:decomposing', 'paused']);
  issue.edit({ state: 'open' });
  issue.unlabel('paused');
  await world.settle();
  expect([issue.labels, issue.runs.length]).toEqual([['rejected'], 2]);
});

async function cancelled(world: World, by?: string): Promise<IssueView> {
  const issue = world.file({ by });
  issue.label('workflow:implementing');
  await world.settle();
  issue.edit({ state: 'closed' });
  await world.settle();
  return issue;
}

test.for([
  { DECOMPOSE: 'on', by: undefined, first: 'decomposing' },
  { DECOMPOSE: 'off', by: 'stranger', first: 'implementing' },
])(
  'SIZE-21 SIZE-22 reopening and removing `rejected` restarts once, with DECOMPOSE $DECOMPOSE',
  async ({ DECOMPOSE, by, first }) => {
    const world = await worldWith({ settings: SMALL, script: oversizedIn('documenting', SINGLE) });
    const issue = await cancelled(world, by);
    const [runs, said] = [issue.runs.length, issue.state['orchestrator_comment_ids']];
    world.agents.script = undefined;
    issue.edit({ state: 'open' });
    await world.settle();
    expect([issue.labels, issue.runs.length]).toEqual([['rejected'], runs]);

    issue.unlabel('rejected');
    await world.settle({ DECOMPOSE });
    expect([saying(issue, 'starts afresh').length, issue.runStages[runs], issue.labels, issue.pulls.length]).toEqual([
      1,
      first,
      ['in_review'],
      2,
    ]);
    expect(issue.runs.slice(runs).find(({ role }) => role === 'developer')?.resumed).toBeUndefined();
    expect(Object.keys(issue.state).filter((key) => key.startsWith('late_') && issue.state[key] !== null)).toEqual([
      'late_retired_cycle_id',
    ]);
    expect(issue.state).toMatchObject({ agent_runs_used: issue.runs.length, issue_agent_runs: issue.runs.length });
    expect(issue.state['orchestrator_comment_ids']).toEqual(expect.arrayContaining(said as number[]));
    expect(lateEvents(world).slice(2)).toMatchObject([{ event: 'late_cancellation' }, { event: 'late_restart' }]);
    expect(await world.git(world.repo.gitDirectory, 'ls-tree', '--name-only', issue.branch)).toBe('README.md\nwork');
  },
);

test('SIZE-21 removing the label of a live cycle restarts nothing', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('implementing', SINGLE) });
  const issue = await implemented(world);
  issue.unlabel('workflow:decomposing');
  await world.settle();
  expect([saying(issue, 'starts afresh'), issue.runs.length, issue.labels]).toEqual([[], 2, ['workflow:decomposing']]);
});

test('SIZE-22 a child that restarts keeps its parent, its lineage and its retired sessions', async () => {
  const world = await worldWith({
    settings: SMALL,
    script: (call) =>
      isAdjudication(call) ? (call.issue === 1 ? splitOf('a.txt', 'b.txt') : SINGLE) : addTwelveLines(call),
  });
  await implemented(world);
  const [child] = childrenIn(world) as [IssueView];
  child.edit({ state: 'closed' });
  await world.settle();
  const retired = { dev_session_retirement: { session_ids: ['an-old-one'], reason: 'silent' } };
  child.editState(retired);
  world.agents.script = undefined;
  child.edit({ state: 'open' });
  child.unlabel('rejected');
  await world.settle();
  expect([child.labels, saying(child, 'starts afresh').length]).toEqual([['in_review'], 1]);
  expect(child.state).toMatchObject({
    ...retired,
    parent_number: 1,
    late_ancestry_depth: 1,
    late_ancestry_snapshot_ref: SNAPSHOT,
  });
});

test('SIZE-20 SIZE-21 a cancelled issue is `rejected` only once its snapshot is gone, and losing its label before restarts nothing', async () => {
  const { world, parent } = await lateFamily();
  const allow = refusePushes(world);
  for (const issue of [parent, ...parent.children]) issue.edit({ state: 'closed' });
  const daemon = world.start();
  await world.until(() => daemon.stderr.includes('refuses to delete'));
  await daemon.stop('SIGTERM');
  expect([parent.labels, (await snapshots(world)).length]).toEqual([['workflow:umbrella'], 1]);

  allow();
  parent.edit({ state: 'open' });
  parent.unlabel('workflow:umbrella');
  await world.settle();
  expect([parent.labels, await snapshots(world), parent.runs.length]).toEqual([['rejected'], [], 2]);
});
