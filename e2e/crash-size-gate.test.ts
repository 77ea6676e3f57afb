import { crashTest, type Journey } from '@org/testing';
import { expect, test } from 'vitest';
import {
  adjudications,
  authorize,
  childrenIn,
  implemented,
  oversizedIn,
  SINGLE,
  SMALL,
  snapshots,
  splitOf,
} from './oversized.ts';
import { cli } from './setup.ts';

/** `npm run test:crash` gives every fault a run of its own. */
const hit = process.env['CRASH_HIT'] === 'each' ? 'each' : 'throughout';

const firstPushSplit: Journey = {
  cli,
  sparedSettles: 0,
  settings: { ...SMALL, SQUASH_ON_APPROVAL: 'off' },
  script: oversizedIn('implementing', splitOf('a.txt')),
  async play(world) {
    const parent = await implemented(world);
    expect([childrenIn(world).length, (await snapshots(world)).length]).toEqual([1, 1]);
    await childrenIn(world)[0]?.merge();
    await world.settle();
    expect([parent.labels, await snapshots(world), await snapshots(world, world.clone)]).toEqual([['done'], [], []]);
  },
};

const fixAuthorized: Journey = {
  cli,
  sparedSettles: 1,
  settings: SMALL,
  script: oversizedIn('fixing', SINGLE),
  async play(world) {
    const issue = await implemented(world);
    issue.reply('Add the tables.');
    await world.settle();
    authorize(issue);
    await world.settle();
    await world.repo.commit('main', { files: { 'other.txt': 'theirs\n' }, message: 'Move' });
    await world.settle();
    expect([issue.pings.length, adjudications(issue).length, (await issue.subjects()).length]).toEqual([3, 1, 1]);
  },
};

const closedWhileHeld: Journey = {
  cli,
  sparedSettles: 1,
  settings: { ...SMALL, SQUASH_ON_APPROVAL: 'off' },
  script: oversizedIn('documenting', SINGLE),
  async play(world) {
    const issue = await implemented(world);
    issue.edit({ state: 'closed' });
    await world.settle();
    expect([issue.labels, issue.pull.state, (await snapshots(world, world.clone)).length]).toEqual([
      ['rejected'],
      'closed',
      1,
    ]);
  },
};

const restarted: Journey = {
  cli,
  sparedSettles: 2,
  settings: SMALL,
  script: oversizedIn('implementing', SINGLE),
  async play(world) {
    const issue = await implemented(world);
    issue.edit({ state: 'closed' });
    await world.settle();
    world.agents.script = () => 'Which tables?';
    issue.edit({ state: 'open' });
    issue.unlabel('rejected');
    await world.settle();
    expect([issue.park, issue.posts.filter((post) => post.includes('starts afresh')).length]).toEqual([
      'decomposer_question',
      1,
    ]);
  },
};

test.for(Object.entries({ restarted, closedWhileHeld, firstPushSplit, fixAuthorized }))(
  'SIZE-5 SIZE-17 SIZE-20 SIZE-21 a fault at any write does no harm: %s',
  { timeout: 3_600_000 },
  async ([, journey]) => {
    const { harms, strikes, writes } = await crashTest(journey, { hit });
    console.info(`${writes.length} writes, ${strikes} faults, ${harms.length} runs harmed`);
    expect(harms).toEqual([]);
    expect(strikes).toBeGreaterThan(writes.length * 2);
  },
);
