import { expect, test } from 'vitest';
import { worldWith } from './setup.ts';

test('TICK-2 TICK-8 20 issues with limits of 4 are all pinged before any is merged', { timeout: 180_000 }, async () => {
  const world = await worldWith({
    settings: { MAX_PARALLEL_ISSUES_GLOBAL: '4', MAX_PARALLEL_ISSUES_PER_REPO: '4', POLL_INTERVAL: '1' },
  });
  // The first four runs wait for each other, which shows that the limit is reached as well as kept.
  world.agents.script = async () => void (await world.until(() => world.agents.peak >= 4));
  const issues = Array.from({ length: 20 }, () => world.file());
  world.start();
  await world.until(() => issues.every(({ pings }) => pings.length > 0), 150_000);

  expect(world.repo.pulls().map(({ state }) => state)).toEqual(issues.map(() => 'open'));
  expect(world.agents.peak).toBe(4);
  expect(issues.map(({ runs, pings }) => [runs.length, pings.length])).toEqual(issues.map(() => [4, 1]));
});
