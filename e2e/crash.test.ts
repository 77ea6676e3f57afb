import { BOT, crashTest, World } from '@org/testing';
import { describe, expect, test } from 'vitest';
import { harmsOf, LONG } from './crashes.ts';
import { issueToDone, rebasing, steering } from './journeys.ts';
import { cli } from './setup.ts';

describe('a fault at any write does no harm', LONG, () => {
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
