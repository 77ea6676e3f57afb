import { expect, test } from 'vitest';
import { FOUND } from './found.ts';
import { failuresIn, seeds, simulate } from './simulate.ts';

test('random people, agents and faults break no property, and a seed always plays the same', async () => {
  const results = await simulate({ cases: [...seeds(30), 1], traces: true });

  expect(failuresIn(results)).toEqual([]);
  expect(results.flatMap(({ reached }) => reached)).toEqual(
    expect.arrayContaining([':bell:', 'label done', 'label rejected', 'label workflow:fixing', 'label paused']),
  );
  expect(results.at(-1)!.trace).toEqual(results[0]!.trace);
});

test('the scenarios that once broke a property break none', async () => {
  const results = await simulate({ cases: Object.values(FOUND) });

  const broken = Object.keys(FOUND).flatMap((name, index) =>
    results[index]!.violation ? `${name}: ${results[index]!.violation.message}` : [],
  );
  expect(broken).toEqual([]);
});
