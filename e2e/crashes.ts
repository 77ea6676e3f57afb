import { crashTest, FAULTS, type CrashOptions, type Harm, type Journey } from '@org/testing';
import { expect } from 'vitest';

/** `npm run test:crash` gives every fault a run of its own. */
export const IN_FULL = process.env['CRASH_HIT'] === 'each';
export const LONG = { timeout: 3_600_000 };

export async function harmsOf(
  journey: Journey,
  hit: CrashOptions['hit'] = IN_FULL ? 'each' : 'throughout',
): Promise<readonly Harm[]> {
  const { harms, strikes, writes } = await crashTest(journey, { hit });
  console.info(`${writes.length} writes, ${strikes} faults, ${harms.length} runs harmed`);
  // Recovery can fold two writes of state into one, so a run that is hit throughout has a few less.
  expect(strikes).toBeGreaterThan(harms.length > 0 ? 0 : writes.length * (FAULTS.length - 1));
  return harms;
}
