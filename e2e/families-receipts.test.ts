import { BOT, splitManifest } from '@org/testing';
import { expect, test } from 'vitest';
import { CHAIN, DIAMOND, family, finish, lateFamily, stagesOf, summariesOf } from './family.ts';
import { SNAPSHOT } from './oversized.ts';
import { atWrite, crash } from './setup.ts';

const NEW_ISSUE = /^POST \S+\/issues /;

test('FAM-3 an interrupted split adopts its own child, and neither a copy of it nor a child of another split', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  atWrite(world, NEW_ISSUE, () =>
    crash(world, () => {
      const second = parent.child(0).body.replace('index=0', 'index=1').replace('Parent: #1', '');
      const ofAnother = second.replace(/attempt=\w+/, `attempt=${'0'.repeat(16)}`);
      world.file({ by: 'stranger', body: second });
      world.file({ by: BOT, body: second + ofAnother });
    }),
  );
  await world.settle();
  expect([parent.state['children'], stagesOf(parent), summariesOf(parent).length, parent.runs.length]).toEqual([
    [2, 5],
    'umbrella implementing blocked',
    1,
    1,
  ]);
});

test('FAM-3 on a forge whose reads lag, a split that loses an answer opens no second child and parks nothing', async () => {
  const { world, parent } = await family([splitManifest(DIAMOND)], { GITHUB_SETTLE_SECONDS: '1' });
  world.forge.conditions.readLagMs = 700;
  atWrite(world, /^POST \S+\/issues .*Part 1/, () => ({ drop: 'after' }));
  world.start();
  await world.until(() => parent.children[0]?.park === 'agent_question', 100_000);
  expect([stagesOf(parent), world.repo.subIssues(1), world.repo.blockedBy(5)]).toEqual([
    'umbrella implementing blocked blocked blocked',
    [2, 3, 4, 5],
    [3, 4],
  ]);
  const parked = [parent, ...parent.children].filter(({ posts }) => posts.join().includes('Parked as'));
  expect(parked.map(({ number }) => number)).toEqual([2]);
}, 120_000);

test('FAM-3 a split that GitHub cuts short starts no child, and the next one names what it left', async () => {
  const { world, parent } = await family([splitManifest(CHAIN), splitManifest(CHAIN)]);
  atWrite(world, /^POST \S+\/issues .*Part 1/, () => ({ status: 422, message: 'Validation Failed' }));
  await world.settle();
  expect([parent.park, stagesOf(parent)]).toEqual(['child_create_failed', 'decomposing blocked']);

  parent.reply('/orchestrator continue');
  await world.settle();
  expect([stagesOf(parent), parent.state['children']]).toEqual(['umbrella blocked implementing blocked', [3, 4]]);
  expect(summariesOf(parent)).toEqual([expect.stringContaining('left as they are: #2.')]);
});

test.for([
  { edit: { parent_number: 3 }, repair: { parent_number: 1 } },
  { edit: { late_ancestry_depth: 1 }, repair: { late_ancestry_depth: null } },
])(
  'FAM-6 a child with $edit, which its receipt contradicts, parks until that is put right',
  async ({ edit, repair }) => {
    const { world, parent } = await family([splitManifest(CHAIN)]);
    await world.settle();
    const child = parent.child(1);
    child.editState(edit);
    finish(parent.child(0));
    await world.settle();
    expect([child.park, child.runs]).toEqual(['replacement_lineage_unproved', []]);

    child.editState(repair);
    await world.settle();
    expect(stagesOf(parent)).toBe('umbrella done implementing');
  },
);

test('FAM-6 D21 a receipt that the parent does not bear out seeds nothing, and a second copy of a child is withdrawn', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  await world.settle();
  const { body } = parent.child(0);
  const labels = ['workflow:blocked'];
  const stray = world.file({ by: BOT, labels, body: body.replace('index=0', 'index=7') });
  const twin = world.file({ by: BOT, labels, body });
  await world.settle();
  expect([stray.park, stray.state['parent_number']]).toEqual(['replacement_lineage_unproved', undefined]);
  expect([twin.labels, twin.isOpen, twin.runs, parent.park]).toEqual([['rejected'], false, [], undefined]);
});

test('FAM-6 a child whose snapshot is not the one that its parent lent parks until that is put right', async () => {
  const { world, parent } = await lateFamily();
  const child = parent.child(1);
  child.editState({ late_ancestry_snapshot_ref: SNAPSHOT.replace('issue-1', 'issue-9') });
  finish(parent.child(0));
  await world.settle();
  expect([child.park, child.runs]).toEqual(['replacement_lineage_unproved', []]);

  child.editState({ late_ancestry_snapshot_ref: SNAPSHOT });
  await world.settle();
  expect(stagesOf(parent)).toBe('umbrella done implementing');
});
