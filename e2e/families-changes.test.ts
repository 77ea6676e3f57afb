import { manifest, splitManifest } from '@org/testing';
import { expect, test } from 'vitest';
import { CHAIN, family, finish, lateFamily, stagesOf, summariesOf } from './family.ts';
import { SNAPSHOT, snapshots } from './oversized.ts';

test('D18 a remark on a parent shows the decomposer the children, and its ACK keeps them, as does DECOMPOSE=off', async () => {
  const { world, parent } = await family([splitManifest(CHAIN), 'ACK: Nothing changes.']);
  await world.settle();
  parent.reply('Looking forward to this.');
  await world.settle();
  expect(parent.runs[1]?.prompt).toMatch(/Looking forward[^]*#2 \(implementing\): Part 0\n- #3 \(blocked\): Part 1/);

  parent.reply('How is it going?');
  finish(parent.child(0));
  await world.settle({ DECOMPOSE: 'off' });
  expect([stagesOf(parent), parent.runs.length]).toEqual(['umbrella done implementing', 2]);
});

const ANCESTRY = {
  late_ancestry_root_issue: 90,
  late_ancestry_depth: 2,
  late_ancestry_cycle_id: 1,
  late_ancestry_generation: 1,
};

test('FAM-7 an edit splits a parent afresh, the new children inherit its lineage, and the old are not released', async () => {
  const { world, parent } = await family([splitManifest(CHAIN), splitManifest([[]])]);
  await world.settle();
  parent.editState({ ...ANCESTRY, late_ancestry_snapshot_ref: SNAPSHOT, late_ancestry_snapshot_sha: 'a'.repeat(40) });
  parent.edit({ body: 'Add other files.' });
  await world.settle();
  expect([parent.state['children'], parent.runs[1]?.resumed]).toEqual([[4], undefined]);
  expect(parent.child(2).state).toMatchObject({ parent_number: 1, ...ANCESTRY, late_ancestry_depth: 3 });
  // A snapshot that the parent was lent would not be kept for its children.
  expect(parent.child(2).state['late_ancestry_snapshot_ref']).toBeUndefined();
  expect(summariesOf(parent)[1]).toContain('left as they are: #2, #3.');

  finish(parent.child(0));
  finish(parent.child(2));
  await world.settle();
  expect(stagesOf(parent)).toBe('done done blocked done');
});

test('FAM-7 a parent with only part of a lineage creates no child', async () => {
  const { world, parent } = await family([splitManifest(CHAIN), splitManifest([[]])]);
  await world.settle();
  parent.editState({ ...ANCESTRY, late_ancestry_depth: null });
  parent.edit({ body: 'Add other files.' });
  await world.settle();
  expect([parent.park, parent.children.length]).toEqual(['replacement_lineage_unproved', 2]);

  parent.editState(ANCESTRY);
  await world.settle();
  expect([parent.park, parent.runs.length]).toEqual([undefined, 2]);
  expect(parent.child(2).state).toMatchObject({ ...ANCESTRY, late_ancestry_depth: 3 });
});

test('FAM-7 a parent that is edited down to one piece of work lets its children go', async () => {
  const { world, parent } = await family([splitManifest(CHAIN), manifest()]);
  await world.settle();
  parent.edit({ body: 'One file is enough.' });
  await world.settle();
  finish(parent.child(0));
  await world.settle();
  expect([stagesOf(parent), parent.state['children'] ?? []]).toEqual(['implementing done blocked', []]);
});

test('D18 FAM-7 SIZE-19 a late split outlasts a remark, lends its snapshot to replacements, and says who still holds it', async () => {
  const { world, parent } = await lateFamily('ACK: Nothing changes.', splitManifest([[]], { umbrella: false }));
  const [sha] = await snapshots(world);
  parent.reply('Thanks.');
  await world.settle();
  expect([stagesOf(parent), parent.runs.length]).toEqual(['umbrella implementing blocked', 3]);

  parent.edit({ body: 'One table is enough.' });
  await world.settle();
  expect(parent.child(2).body).toContain(`git checkout ${sha} --`);
  expect(parent.child(2).state).toMatchObject({ late_ancestry_depth: 1, late_ancestry_snapshot_sha: sha });

  finish(parent.child(0));
  finish(parent.child(2));
  await world.settle();
  expect([stagesOf(parent), parent.park, await snapshots(world)]).toEqual([
    'blocked done blocked done',
    'snapshot_in_use',
    [sha],
  ]);
  expect(parent.posts.at(-1)).toContain('Still open: #3.');

  parent.child(1).edit({ state: 'closed' });
  await world.settle();
  expect([parent.labels, await snapshots(world)]).toEqual([['workflow:implementing'], []]);
});
