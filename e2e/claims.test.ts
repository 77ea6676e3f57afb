import { expect, test } from 'vitest';
import { addTwelveLines, childrenIn, isAdjudication, SMALL, SPLIT } from './oversized.ts';
import { forever, inTurn, isRunning, worldWith, writesOf } from './setup.ts';

test('TICK-7 a second daemon leaves a claimed issue untouched, and takes over when the first is killed', async () => {
  const world = await worldWith({ script: inTurn('implementing', forever) });
  const issue = world.file();
  const first = world.start();
  await world.until(() => issue.runs.length === 2);
  const writes = writesOf(world);
  // The claim goes by the repository's id, however its name is spelt.
  await world.settle({ REPO: 'ACME/App' });
  expect([writesOf(world), world.agents.runs.length]).toEqual([writes, 2]);

  await first.stop('SIGKILL');
  const orphan = issue.runs[1]?.pid ?? 0;
  expect(isRunning(orphan)).toBe(true);
  await world.settle();
  expect([isRunning(orphan), issue.pings.length]).toEqual([false, 1]);
});

test.for([
  { when: 'during', children: 0 },
  { when: 'before', children: 2 },
])(
  'TICK-9 a close $when a late cycle, seen only by a daemon without the claim and then undone, leaves $children children',
  async ({ when, children }) => {
    const world = await worldWith({ settings: SMALL });
    const issue = world.file({ labels: ['workflow:implementing'] });
    world.agents.script = async (call) => {
      if (call.issue !== issue.number) return 'Which file?';
      if (isAdjudication(call) === (when === 'during')) {
        issue.edit({ state: 'closed' });
        await world.settle();
        issue.edit({ state: 'open' });
      }
      return isAdjudication(call) ? SPLIT : addTwelveLines(call);
    };
    await world.settle();
    expect([issue.runs.length, childrenIn(world).length]).toEqual([2, children]);
  },
);

test('GC-2 a daemon that starts during a cleanup says what it is waiting for', async () => {
  const world = await worldWith();
  const said = () => world.daemons[1]?.stderr ?? '';
  world.forge.intercept = async () => {
    world.forge.intercept = undefined;
    world.start();
    await world.until(() => said().includes('Waiting for a cleanup'));
  };
  expect((await world.start(['cleanup']).exited).code).toBe(0);
  await world.until(() => said().includes('Serving'));
  expect(said()).toMatch(/Waiting for a cleanup[^]*Serving/);
});
