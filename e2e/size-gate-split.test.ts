import { type IssueView } from '@org/testing';
import { expect, test } from 'vitest';
import { finish, lateFamily } from './family.ts';
import {
  addTwelveLines,
  adjudications,
  childrenIn,
  implemented,
  isAdjudication,
  lateEvents,
  oversizedIn,
  saying,
  SMALL,
  SNAPSHOT,
  snapshots,
  SPLIT,
  splitOf,
} from './oversized.ts';
import { refusePushes, worldWith } from './setup.ts';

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
  expect([world.repo.subIssues(1), world.repo.blockedBy(3)]).toEqual([[2, 3], [2]]);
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
  expect(lateEvents(world)).toMatchObject([
    { event: 'late_measurement' },
    { event: 'late_verdict', verdict: 'split', child_count: 2 },
    { event: 'late_snapshot', source_sha: sha },
    { event: 'late_cleanup', outcome: 'reclaimed' },
  ]);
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

test('SIZE-19 a deletion that the remote refuses keeps the parent open and calls a person, with the local copy gone already', async () => {
  const { world, parent } = await lateFamily();
  const saved = await snapshots(world);
  const allow = refusePushes(world);
  for (const child of parent.children) finish(child);
  await world.settle();
  await world.settle();
  expect([parent.isOpen, parent.park, saying(parent, 'protected branch').length]).toEqual([
    true,
    'late_cleanup_failed',
    1,
  ]);
  expect([
    await snapshots(world),
    await snapshots(world, world.clone),
    saying(parent.child(0), 'has been deleted'),
  ]).toEqual([saved, [], []]);

  allow();
  parent.reply('/orchestrator continue');
  await world.settle();
  expect([parent.labels, await snapshots(world)]).toEqual([['done'], []]);
});

test('SIZE-17 a pull request that somebody has pushed to during the decision is not replaced', async () => {
  const world = await worldWith({ settings: SMALL });
  const issue = world.file({ labels: ['workflow:implementing'] });
  let theirs = '';
  world.agents.script = oversizedIn('documenting', async () => {
    theirs = await world.repo.commit(issue.branch, { files: { 'theirs.txt': 'x' }, message: 'Theirs' });
    return SPLIT;
  });
  await world.settle();
  expect([issue.park, issue.children, await world.repo.head(issue.branch)]).toEqual(['diverged_branch', [], theirs]);
  expect([issue.pull.state, issue.pull.body.includes('Do not merge')]).toEqual(['open', false]);
});
