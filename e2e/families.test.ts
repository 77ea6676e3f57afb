import { splitManifest } from '@org/testing';
import { expect, test } from 'vitest';
import { CHAIN, DIAMOND, family, finish, stagesOf, summariesOf } from './family.ts';
import { inTurn, worldWith } from './setup.ts';

test('FAM-1 FAM-5 D21 a diamond is linked, is worked in the order of its dependencies, and ends its umbrella once', async () => {
  const world = await worldWith({
    script: inTurn('decomposing', () => splitManifest(DIAMOND)),
    settings: { BASE_SYNC: 'needed' },
  });
  const parent = world.file();
  await world.settle();
  expect(stagesOf(parent)).toBe('umbrella in_review blocked blocked blocked');
  expect(parent.state).toMatchObject({ children: [2, 3, 4, 5], dep_graph: { 1: [0], 2: [0], 3: [1, 2] } });
  expect(parent.children.map(({ state }) => state['parent_number'])).toEqual([1, 1, 1, 1]);
  expect(world.repo.subIssues(1)).toEqual([2, 3, 4, 5]);
  expect([2, 3, 4, 5].map((child) => world.repo.blockedBy(child))).toEqual([[], [2], [2], [3, 4]]);
  expect(summariesOf(parent)).toEqual([expect.stringContaining('- #5, after #3 and #4')]);
  expect(parent.child(0).runs[0]?.prompt).toContain('Add part 0.');

  const stages = [];
  for (const child of parent.children) {
    await child.merge();
    await world.settle();
    stages.push(stagesOf(parent));
  }
  expect(stages).toEqual([
    'umbrella done in_review in_review blocked',
    'umbrella done done in_review blocked',
    'umbrella done done done in_review',
    'done done done done done',
  ]);
  expect([parent.isOpen, parent.runStages, parent.pulls]).toEqual([false, ['decomposing'], []]);
  for (const { posts } of [parent, ...parent.children])
    expect(posts.filter((post) => /\d agent run/.test(post))).toHaveLength(1);
}, 180_000);

test('FAM-1 a parent with work of its own starts it after its children, on a forge that has no issue links', async () => {
  const { world, parent } = await family([splitManifest(CHAIN, { umbrella: false })]);
  world.repo.settings.hasSubIssues = false;
  await world.settle();
  expect([stagesOf(parent), parent.park, world.repo.subIssues(1)]).toEqual([
    'blocked implementing blocked',
    undefined,
    [],
  ]);

  for (const child of parent.children) {
    finish(child);
    await world.settle();
  }
  expect([stagesOf(parent), parent.runStages]).toEqual(['implementing done done', ['decomposing', 'implementing']]);
});

test('FAM-1 a split whose children wait for each other creates none', async () => {
  const { world, parent } = await family([splitManifest([[1], [0]])]);
  await world.settle();
  expect([parent.park, stagesOf(parent)]).toEqual(['decomposer_invalid_manifest', 'decomposing']);
});

test('FAM-1 an issue that a person labels as waiting, with nothing to wait for, parks', async () => {
  const world = await worldWith();
  const issues = ['blocked', 'umbrella'].map((stage) => world.file({ labels: [`workflow:${stage}`] }));
  await world.settle();
  expect(issues.map(({ park }) => park)).toEqual(['blocked_no_children', 'umbrella_no_children']);
});

test('FAM-2 a split from a checkout that the decomposer dirtied is not used, and a reply resumes its session', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  const { script } = world.agents;
  let checkout = '';
  world.agents.script = async ({ sh }) => ((checkout = await sh('touch stray.txt && pwd')), splitManifest(CHAIN));
  await world.settle();
  expect([parent.park, stagesOf(parent)]).toEqual(['decomposer_dirty', 'decomposing']);
  expect(checkout).toBe(parent.worktree.replace(/issue-1$/, 'decompose-1'));

  world.agents.script = script;
  parent.reply('Only read this time.');
  await world.settle();
  expect([stagesOf(parent), parent.runs[1]?.resumed]).toEqual(['umbrella implementing blocked', 'session-1']);
});

test('FAM-4 D21 a pause on a child or on its parent delays the release, and parks nothing', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  await world.settle();
  finish(parent.child(0));
  for (const held of [parent.child(1), parent]) {
    held.label('paused');
    await world.settle();
    held.unlabel('paused');
    expect([stagesOf(parent), parent.park, parent.child(1).park]).toEqual([
      'umbrella done blocked',
      undefined,
      undefined,
    ]);
  }
  await world.settle();
  expect(stagesOf(parent)).toBe('umbrella done implementing');
});

test('FAM-4 a closed child is not released, nor is its sibling, and parks its parent until it is reopened', async () => {
  const { world, parent } = await family([splitManifest([[], [0], [0]])]);
  await world.settle();
  finish(parent.child(0));
  parent.child(1).edit({ state: 'closed' });
  await world.settle();
  expect([stagesOf(parent), parent.park]).toEqual(['umbrella done blocked blocked', 'child_manually_closed']);

  parent.child(1).edit({ state: 'open' });
  await world.settle();
  expect([stagesOf(parent), parent.park]).toEqual(['umbrella done implementing implementing', undefined]);
});

test('FAM-4 FAM-5 a rejected child parks its parent once, and holds its siblings until a person calls it done', async () => {
  const { world, parent } = await family([splitManifest([[], [], [1]])]);
  await world.settle();
  parent.child(0).edit({ state: 'closed' });
  await world.settle();
  finish(parent.child(1));
  await world.settle();
  expect([stagesOf(parent), parent.park]).toEqual(['umbrella rejected done blocked', 'child_rejected']);
  expect(parent.posts.filter((post) => post.includes('child_rejected'))).toHaveLength(1);

  finish(parent.child(0));
  await world.settle();
  expect([stagesOf(parent), parent.park]).toEqual(['umbrella done done implementing', undefined]);
});
