import { splitManifest, type Journey } from '@org/testing';
import { expect, test } from 'vitest';
import { harmsOf, LONG } from './crashes.ts';
import { cli, usePlugin } from './setup.ts';

/**
 * Starts only the child that `WORK_ON` names, and stops it at its pull request. Other journeys cover that work, and a
 * kill that is meant for a sibling's write would cut its run short.
 */
const ONE_AT_A_TIME = `({ wait }) => ({
  name: 'one-at-a-time',
  guards: [{
    name: 'one_at_a_time',
    priority: 100,
    appliesTo: 'labelled',
    decide: ({ stage, number }) =>
      stage.name === 'validating' || (stage.name === 'ready' && process.env.WORK_ON !== String(number))
        ? wait('it is not its turn')
        : undefined,
  }],
})`;

const diamond: Journey = {
  cli,
  sparedSettles: 0,
  spares: ({ settings }) => settings['WORK_ON'] !== undefined,
  script: ({ role }) => (role === 'decomposer' ? splitManifest([[], [0], [0], [1, 2]]) : undefined),
  async play(world) {
    usePlugin(world, ONE_AT_A_TIME);
    const parent = world.file();
    await world.settle();
    const released = [];
    for (const child of parent.children) {
      released.push(
        parent.children.filter(({ labels }) => labels.includes('workflow:ready')).map(({ number }) => number),
      );
      world.settings['WORK_ON'] = String(child.number);
      await world.settle();
      delete world.settings['WORK_ON'];
      await child.merge();
      await world.settle();
    }
    expect(released).toEqual([[2], [3, 4], [4], [5]]);
    expect([parent.labels, parent.isOpen, parent.children.length]).toEqual([['done'], false, 4]);
    expect([parent, ...parent.children].flatMap(({ posts }) => posts).join()).not.toContain('Parked as');
  },
};

test('FAM-3 FAM-5 a fault at any write does no harm to a diamond, from its split to done', LONG, async () => {
  expect(await harmsOf(diamond)).toEqual([]);
});
