import { expect, test } from 'vitest';
import type { GitHubRepository } from './repository.ts';
import { pass, scenario } from './test/scenario.ts';

/** Four requests at once, and how each one ended. */
function burst(github: GitHubRepository) {
  const requests = [github.issue(1), github.comments(1), github.events(1), github.createComment(1, 'Hello')];
  return Promise.all(requests.map((request) => request.then(() => 'ok').catch((error) => error.failure)));
}

const allFour = (outcome: string) => Array.from({ length: 4 }, () => outcome);

test.each(['rateLimit', 'secondaryLimit'] as const)('a spent %s pauses every request, once', async (limit) => {
  const { forge, github, pauses, statuses } = await scenario();
  forge.conditions[limit] = { limit: 4, windowMs: 90_000 };
  expect(await burst(github)).toEqual(allFour('ok'));
  expect(await burst(github)).toEqual(allFour('rate_limited'));
  expect(pauses).toHaveLength(1);
  statuses();

  pass(89_000);
  expect(await burst(github)).toEqual(allFour('rate_limited'));
  expect(statuses()).toEqual([]);

  pass(1000);
  expect(await burst(github)).toEqual(allFour('ok'));
  expect(pauses).toHaveLength(1);
});

test('unchanged reads spend nothing of the primary limit', async () => {
  const { forge, github, pauses } = await scenario();
  forge.conditions.rateLimit = { limit: 2, windowMs: 90_000 };
  for (let read = 0; read < 5; read++) await github.issue(1);
  expect(pauses).toEqual([]);
});

test('a limit that names no wait pauses for a minute, then two, however many requests met it', async () => {
  const { forge, github, pauses } = await scenario();
  const start = Date.now();
  forge.intercept = () => ({ status: 403, message: 'You have exceeded a secondary rate limit.' });
  await burst(github);
  pass(60_000);
  await burst(github);
  expect(pauses).toEqual([start + 60_000, start + 180_000]);

  forge.intercept = undefined;
  pass(120_000);
  expect(await burst(github)).toEqual(allFour('ok'));
});
