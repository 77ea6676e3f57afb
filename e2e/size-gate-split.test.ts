import type { IssueView, World } from '@org/testing';
import { expect, test } from 'vitest';
import {
  addTwelveLines,
  adjudications,
  childrenIn,
  frozenCommit,
  implemented,
  isAdjudication,
  oversizedIn,
  QUESTION,
  SINGLE,
  SMALL,
  SNAPSHOT,
  snapshots,
  SPLIT,
  splitOf,
  STEPS,
} from './oversized.ts';
import { atWrite, crash, worldWith } from './setup.ts';

const saying = (issue: IssueView, text: string) => issue.posts.filter((post) => post.includes(text));

test('SIZE-1 SIZE-17 SIZE-18 SIZE-19 D21 an oversized first push is split, its children reuse the snapshot, and the ref is reclaimed', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('implementing', SPLIT) });
  const parent = world.file();
  await world.settle();
  const [first, second] = childrenIn(world) as [IssueView, IssueView];
  const sha = await world.git(world.repo.gitDirectory, 'rev-parse', SNAPSHOT);
  expect([parent.labels, parent.pulls, await world.repo.head(parent.branch)]).toEqual([
    ['workflow:umbrella'],
    [],
    undefined,
  ]);
  expect(childrenIn(world).map(({ labels }) => labels)).toEqual([['in_review'], ['workflow:blocked']]);
  expect(world.repo.issue(first.number).body).toMatch(/Take a\.txt[^]*about 6 lines[^]*at most 10/);
  expect(first.state).toMatchObject({ parent_number: 1, late_ancestry_depth: 1, late_ancestry_snapshot_sha: sha });

  await first.merge();
  await world.settle();
  expect([parent.isOpen, await snapshots(world), second.pings.length]).toEqual([true, [sha], 1]);
  await second.merge();
  await world.settle();
  expect([parent.labels, parent.isOpen, await snapshots(world), await snapshots(world, world.clone)]).toEqual([
    ['done'],
    false,
    [],
    [],
  ]);
  expect(await world.git(world.repo.gitDirectory, 'diff', sha, 'main')).toBe('');
  expect([adjudications(parent).length, saying(first, 'has been deleted').length]).toEqual([1, 1]);
});

test('SIZE-17 a split closes the pull request that it replaces', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('documenting', SPLIT) });
  const parent = await implemented(world);
  expect([parent.labels, parent.isOpen, parent.pull.state, childrenIn(world).length]).toEqual([
    ['workflow:umbrella'],
    true,
    'closed',
    2,
  ]);
  expect([parent.pull.body.includes('Do not merge'), await world.repo.head(parent.branch)]).toEqual([false, undefined]);
  expect(parent.pullPosts.at(-1)).toContain('replaced by the smaller pull requests');
});

test('SIZE-17 a ref that holds another commit is not overwritten, and nothing is split until it is gone', async () => {
  const world = await worldWith({
    settings: { ...SMALL, POLL_INTERVAL: '600' },
    script: oversizedIn('implementing', SPLIT),
  });
  await world.git(world.repo.gitDirectory, 'update-ref', SNAPSHOT, 'main');
  const parent = await implemented(world);
  expect([parent.park, childrenIn(world), await snapshots(world)]).toEqual([
    'late_snapshot_failed',
    [],
    [await world.repo.head('main')],
  ]);
  await world.git(world.repo.gitDirectory, 'update-ref', '-d', SNAPSHOT);
  parent.reply('/orchestrator continue');
  await world.settle();
  expect([parent.labels, childrenIn(world).length, adjudications(parent).length]).toEqual([
    ['workflow:umbrella'],
    2,
    1,
  ]);
});

test('SIZE-19 a snapshot that somebody has moved is not deleted', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('implementing', splitOf('a.txt')) });
  const parent = await implemented(world);
  const other = await world.repo.head('main');
  await world.git(world.repo.gitDirectory, 'update-ref', SNAPSHOT, 'main');
  await childrenIn(world)[0]?.merge();
  await world.settle();
  expect([parent.labels, await snapshots(world), await snapshots(world, world.clone)]).toEqual([['done'], [other], []]);
});

test('SIZE-11 SIZE-18 each child is measured for itself, and at depth 3 a split becomes a question', async () => {
  const world = await worldWith({
    settings: SMALL,
    script: (call) =>
      isAdjudication(call) ? splitOf('a.txt') : call.role === 'developer' ? addTwelveLines(call) : undefined,
  });
  await implemented(world);
  expect(
    childrenIn(world).map(({ state, park }) => [state['late_ancestry_depth'], state['late_ancestry_root_issue'], park]),
  ).toEqual([
    [1, 1, undefined],
    [2, 1, undefined],
    [3, 1, 'late_question'],
  ]);
  expect(world.agents.runs.at(-1)?.prompt).toContain('may not be split again');
});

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

test('a held pull request that a person merges ends the issue', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('documenting', SINGLE) });
  const issue = await implemented(world);
  await issue.merge();
  await world.settle();
  expect([issue.labels, issue.isOpen, issue.park]).toEqual([['done'], false, undefined]);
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
    const runs = issue.runs.length;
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
    expect(Object.keys(issue.state).filter((key) => key.startsWith('late_'))).toEqual(['late_retired_cycle_id']);
    expect(issue.state['agent_runs_used']).toBe(issue.runs.length);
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

test('D18 a remark on a split issue keeps its children and its snapshot', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('implementing', splitOf('a.txt')) });
  const parent = await implemented(world);
  world.agents.script = ({ role }) => (role === 'decomposer' ? 'ACK: Nothing changes.' : undefined);
  parent.reply('Thanks.');
  await world.settle();
  expect([parent.labels, parent.runs.length, parent.state['children'], (await snapshots(world)).length]).toEqual([
    ['workflow:umbrella'],
    3,
    [2],
    1,
  ]);
});

test('SIZE-18 an issue with a late parent and no known depth is not split', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('implementing', SPLIT) });
  const issue = world.file({ labels: ['workflow:implementing'] });
  issue.editState({ rev: 1, late_ancestry_parent: 7 });
  await world.settle();
  expect([issue.park, issue.state['late_result_category'], childrenIn(world)]).toEqual([
    'late_question',
    'lineage_bound',
    [],
  ]);
});

test('SIZE-22 a child that restarts keeps its parent and its lineage', async () => {
  const world = await worldWith({
    settings: SMALL,
    script: (call) =>
      isAdjudication(call) ? (call.issue === 1 ? splitOf('a.txt', 'b.txt') : SINGLE) : addTwelveLines(call),
  });
  await implemented(world);
  const [child] = childrenIn(world) as [IssueView];
  child.edit({ state: 'closed' });
  await world.settle();
  world.agents.script = undefined;
  child.edit({ state: 'open' });
  child.unlabel('rejected');
  await world.settle();
  expect([child.labels, saying(child, 'starts afresh').length]).toEqual([['in_review'], 1]);
  expect(child.state).toMatchObject({ parent_number: 1, late_ancestry_depth: 1, late_ancestry_snapshot_ref: SNAPSHOT });
});
