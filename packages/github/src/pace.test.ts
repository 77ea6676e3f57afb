import { expect, onTestFinished, test, vi } from 'vitest';
import { GitHubClient } from './client.ts';
import { fixedToken } from './credential.ts';
import { GitHubRepository } from './repository.ts';
import { pass, scenario } from './test/scenario.ts';
import { Throttle } from './throttle.ts';
import { checkingWrites } from './write-check.ts';

/** Asks for all of these at once, on a clock that runs only when everything waits. */
async function paced(methods: string[]) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const pauses: number[] = [];
  const throttle = new Throttle(true, (until) => pauses.push(until));
  const sent: { method: string; at: number }[] = [];
  const began = Date.now();
  const outcomes = Promise.allSettled(
    methods.map((method) => throttle.run(method, async () => sent.push({ method, at: Date.now() - began }))),
  );
  await vi.runAllTimersAsync();
  return { sent, pauses, began, refused: (await outcomes).filter(({ status }) => status === 'rejected').length };
}

const times = (count: number, method: string) => Array.from({ length: count }, () => method);

test('no minute has more than 900 points, and writes are a second apart and overtake reads', async () => {
  const { sent } = await paced([...times(1500, 'GET'), ...times(100, 'PATCH')]);
  const pointsFrom = (start: number) =>
    sent.reduce((sum, { method, at }) => sum + (at < start || at > start + 60_000 ? 0 : method === 'GET' ? 1 : 5), 0);
  const busiest = Math.max(...sent.map(({ at }) => pointsFrom(at)));
  expect(busiest).toBeLessThanOrEqual(900);
  expect(busiest).toBeGreaterThan(800);

  const writes = sent.filter(({ method }) => method !== 'GET').map(({ at }) => at);
  expect(Math.min(...writes.slice(1).map((at, index) => at - writes[index]!))).toBeGreaterThanOrEqual(1000);
  expect(writes[0]).toBeLessThan(1000);
  expect(sent).toHaveLength(1600);
});

test('a few reads are not held up', async () => {
  expect((await paced(times(100, 'GET'))).sent.at(-1)?.at).toBe(0);
});

test('the 501st creation of an hour is put off, which is said once, and edits go on', async () => {
  const { sent, refused, pauses, began } = await paced([...times(503, 'POST'), 'PATCH']);
  expect([sent.length, sent.at(-1)?.method, refused]).toEqual([501, 'PATCH', 3]);
  expect(pauses).toEqual([began + 61 * 60_000]);
});

test('a paced client sends one request at a time, and stops at the end of its quota without being refused', async () => {
  const { forge, repo, statuses } = await scenario();
  const pauses: number[] = [];
  const credential = fixedToken(forge.addUser('bot'));
  const client = new GitHubClient({ apiUrl: forge.apiUrl, credential, paced: true, onPause: (at) => pauses.push(at) });
  const github = new GitHubRepository(client, repo.slug);
  forge.conditions.rateLimit = { limit: 2, windowMs: 90_000 };

  const outcomes = await Promise.allSettled([github.issue(1), github.comments(1), github.events(1), github.labels()]);
  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'fulfilled', 'rejected', 'rejected']);
  expect(pauses).toEqual([Date.now() + 90_000]);
  pass(90_000);
  await github.events(1);
  expect(statuses()).toEqual([200, 200, 200]);
});

test('a write is checked after its wait in the queue, and one that fails is not sent', async () => {
  const { forge, repo } = await scenario();
  const credential = fixedToken(forge.addUser('bot'));
  const client = new GitHubClient({ apiUrl: forge.apiUrl, credential, paced: true, onPause() {} });
  const github = new GitHubRepository(client, repo.slug);
  // The claim holds when all are queued, and is lost once the first has landed.
  const check = async () => {
    if (repo.comments(1).length > 0) throw new Error('The claim is lost.');
  };

  const outcomes = await Promise.allSettled([
    checkingWrites(check, () => github.createComment(1, 'First')),
    checkingWrites(check, () => github.createComment(1, 'Too late')),
    github.createComment(1, 'Unchecked'),
  ]);
  expect(outcomes[1]).toMatchObject({ reason: { message: 'The claim is lost.' } });
  const comments = await checkingWrites(check, () => github.comments(1));
  expect(comments.map(({ body }) => body)).toEqual(['First', 'Unchecked']);
});
