import { expect, test } from 'vitest';
import { SABOTAGE } from './sabotage.ts';
import { failuresIn, seeds, simulate } from './simulate.ts';

const LONG_MS = 1_800_000;

test('a thousand seeds break no property', { timeout: LONG_MS }, async () => {
  const results = await simulate({ cases: seeds(1000) });

  expect(results).toHaveLength(1000);
  expect(failuresIn(results)).toEqual([]);
});

test.each(Object.entries(SABOTAGE))(
  'the simulation fails with a broken %s',
  { timeout: LONG_MS },
  async (_, sabotage) => {
    const results = await simulate({ cases: seeds(1000), stopsAt: sabotage.breaks }, { sabotage });

    expect(results.at(-1)!.violation?.property).toBe(sabotage.breaks);
  },
);
