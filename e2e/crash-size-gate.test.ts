import type { Journey } from '@org/testing';
import { expect, test } from 'vitest';
import { harmsOf, IN_FULL, LONG } from './crashes.ts';
import {
  adjudications,
  authorize,
  childrenIn,
  implemented,
  oversizedIn,
  SINGLE,
  SMALL,
  snapshots,
  SPLIT,
  splitOf,
  STEPS,
} from './oversized.ts';
import { cli } from './setup.ts';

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
  LONG,
  async ([, journey]) => {
    expect(await harmsOf(journey)).toEqual([]);
  },
);

function closedAt(step: RegExp, born: number): Journey {
  return {
    cli,
    settings: { ...SMALL, SQUASH_ON_APPROVAL: 'off' },
    script: oversizedIn('documenting', SPLIT),
    spares: ({ repo }) => repo.issues().every(({ state }) => state === 'open'),
    // A restart sees the close at once, where a running daemon may first finish the plan in hand.
    endsVary: true,
    async play(world) {
      const issue = world.file({ labels: ['workflow:implementing'] });
      const { intercept } = world.forge;
      let runs = -1;
      world.forge.intercept = ({ write, method, path, body }) => {
        if (!write || !step.test(`${method} ${path} ${JSON.stringify(body)}`)) return undefined;
        world.forge.intercept = intercept;
        runs = world.agents.runs.length;
        issue.edit({ state: 'closed' });
        return undefined;
      };
      await world.settle();
      const children = childrenIn(world);
      for (const child of children) child.edit({ state: 'closed' });
      await world.settle();

      const posts = [issue, ...children].flatMap((one) => one.posts).concat(issue.pullPosts);
      expect([issue.labels, children.length, world.agents.runs.length, await snapshots(world)]).toEqual([
        ['rejected'],
        born,
        runs,
        [],
      ]);
      expect([issue.pull.state, issue.pull.body.includes('Do not merge')]).toEqual(['closed', false]);
      expect([posts.join().includes('Parked as'), new Set(issue.posts).size]).toEqual([false, issue.posts.length]);
    },
  };
}

test.runIf(IN_FULL).for(STEPS)(
  'SIZE-20 a fault at any write after a close at %s does no harm',
  LONG,
  async ([, step, born]) => {
    expect(await harmsOf(closedAt(step, born), 'throughout')).toEqual([]);
  },
);
