import { BOT, crashTest, FAULTS, World, type Journey } from '@org/testing';
import { describe, expect, test } from 'vitest';
import { issueToDone, rebasing, steering } from './journeys.ts';
import { cli } from './setup.ts';

/** `npm run test:crash` gives every fault a run of its own. */
const hit = process.env['CRASH_HIT'] === 'each' ? 'each' : 'throughout';

async function harmsOf(journey: Journey) {
  const { harms, strikes, writes } = await crashTest(journey, { hit });
  console.info(`${writes.length} writes, ${strikes} faults, ${harms.length} runs harmed`);
  // Recovery can fold two writes of state into one, so a run that is hit throughout has a few less.
  expect(strikes).toBeGreaterThan(harms.length > 0 ? 0 : writes.length * FAULTS.length * 0.9);
  return harms;
}

describe('a fault at any write does no harm', { timeout: 3_600_000 }, () => {
  test('PIN-5 EV-2 GIT-5 GIT-11 REP-2 from filing to done', async () => {
    expect(await harmsOf(issueToDone)).toEqual([]);
  });

  test.for(Object.entries(steering))('EV-7 REP-9 %s', async ([, journey]) => {
    expect(await harmsOf(journey)).toEqual([]);
  });

  test.for(Object.entries(rebasing))('SYNC-7 %s', async ([, journey]) => {
    expect(await harmsOf(journey)).toEqual([]);
  });
});

test('the crash harness finds the harm in a client that repeats a write blindly', async () => {
  const { harms } = await crashTest(
    {
      cli,
      async play(world) {
        const url = `${world.forge.apiUrl}/repos/acme/app/issues/${world.file().number}/comments`;
        const post = () =>
          fetch(url, { method: 'POST', headers: { authorization: `token ${world.token}` }, body: '{"body":"Hello"}' });
        await post().catch(post);
      },
    },
    { faults: ['killed before', 'response lost'] },
  );
  expect(harms).toMatchObject([{ fault: 'response lost', differences: [`extra: #1 ${BOT}: Hello`] }]);
});

test('a world fails if a secret gets out', async () => {
  const world = await World.create({ cli, settings: { PLANTED_SECRET: undefined } });
  world.agents.indiscreet = true;
  world.file();
  await world.settle();
  await expect(world.close()).rejects.toThrow('A secret got out');
});
