import { expect, test } from 'vitest';
import { ChangeFeed, REQUESTS_PER_POLL, type PollOptions } from './change-feed.ts';
import { pass, scenario, type Scenario } from './test/scenario.ts';

/** Takes the starting point, and returns a poll that gives the numbers that changed. */
async function watch({ github }: Scenario, first?: PollOptions) {
  const feed = new ChangeFeed(github);
  expect((await feed.poll(first)).numbers.size).toBe(0);
  return async (options?: PollOptions) => [...(await feed.poll(options)).numbers].toSorted((a, b) => a - b);
}

test('an idle poll is a fixed number of 304s', async () => {
  const world = await scenario();
  for (let index = 0; index < 150; index++) world.repo.createIssue('ann', { title: 'Issue' });
  const poll = await watch(world);
  world.statuses();
  expect(await poll()).toEqual([]);
  expect(world.statuses()).toEqual(Array.from({ length: REQUESTS_PER_POLL }, () => 304));
});

test('changes within one second are each seen, once', async () => {
  const world = await scenario();
  const { repo } = world;
  repo.createIssue('ann', { title: 'Second' });
  const poll = await watch(world);
  repo.addLabel('ann', 1, 'bug');
  expect(await poll()).toEqual([1]);
  repo.editIssue('ann', 1, { body: 'Edited' });
  expect(await poll()).toEqual([1]);
  expect(await poll()).toEqual([]);
});

test.each([0, 3_600_000])('a comment edited %i ms after it was written is seen', async (later) => {
  const world = await scenario();
  const { id } = world.repo.comment('ann', 1, 'Before');
  const poll = await watch(world);
  pass(later);
  world.repo.editComment(id, 'After');
  expect(await poll()).toEqual([1]);
});

test('more than a page of changes is seen, and old pages are left unread', async () => {
  const world = await scenario();
  const { forge, repo } = world;
  const create = () => repo.createIssue('ann', { title: 'Issue' }).number;
  Array.from({ length: 500 }, create);
  pass(3_600_000);
  create();
  const poll = await watch(world);
  world.statuses();

  pass(1000);
  const numbers = Array.from({ length: 230 }, create);
  expect(await poll()).toEqual(numbers);
  expect(forge.requests.filter(({ path }) => path.endsWith('/issues'))).toHaveLength(3);
});

test('a push and a late review are seen, and other pull requests stay quiet', async () => {
  const world = await scenario();
  const { repo } = world;
  for (const head of ['one', 'two']) {
    await repo.commit(head, { files: { 'a.txt': head }, message: 'Work' });
    await repo.createPull('bot', { title: head, head, base: 'main' });
  }
  const poll = await watch(world);
  await repo.commit('one', { files: { 'a.txt': 'more' }, message: 'More' });
  expect(await poll()).toEqual([2]);

  const draft = repo.review('ann', 3, { comments: [{ path: 'a.txt', line: 1, body: 'Why?' }] });
  expect(await poll()).toEqual([]);
  pass(3_600_000);
  repo.submitReview(3, draft.id, 'COMMENT');
  expect(await poll()).toEqual([3]);
});

test('a change survives a poll in which another feed failed', async () => {
  const world = await scenario();
  const poll = await watch(world);
  world.repo.addLabel('ann', 1, 'bug');
  world.forge.intercept = ({ path }) => (path.endsWith('/pulls/comments') ? { status: 502 } : undefined);
  await expect(poll()).rejects.toMatchObject({ failure: 'unreachable' });
  world.forge.intercept = undefined;
  expect(await poll()).toEqual([1]);
});

test('a change is seen once reads have caught up with it', async () => {
  const world = await scenario();
  const poll = await watch(world);
  world.forge.conditions.readLagMs = 10_000;
  world.repo.addLabel('ann', 1, 'bug');
  expect(await poll()).toEqual([]);
  pass(10_000);
  expect(await poll()).toEqual([1]);
});

test.each([true, false])('a quiet poll reads one feed, and the rest catch up (quiet at first: %s)', async (quiet) => {
  const world = await scenario();
  const { repo } = world;
  const { id } = repo.comment('ann', 1, 'Before');
  pass(3_600_000);
  const poll = await watch(world, { quiet });
  repo.editComment(id, 'After');
  repo.createIssue('ann', { title: 'Second' });
  world.statuses();
  expect(await poll({ quiet: true })).toEqual([2]);
  pass(3_600_000);
  expect(await poll({ quiet: true })).toEqual([]);
  expect(world.statuses()).toEqual([200, 304]);
  expect(await poll()).toEqual([1]);
  expect(await poll()).toEqual([]);
});

test('the comments of a long quiet spell are not paged through, but those at its end are', async () => {
  const world = await scenario();
  const { forge, repo } = world;
  repo.createIssue('ann', { title: 'Second' });
  const { id } = repo.comment('ann', 2, 'Before');
  const poll = await watch(world, { quiet: true });
  const chat = (count: number) => Array.from({ length: count }, () => repo.comment('ann', 1, 'Chat'));
  chat(500);
  pass(3_600_000);
  repo.editComment(id, 'After');
  pass(60_000);
  chat(120);
  await poll({ quiet: true });
  expect(await poll()).toEqual([1, 2]);
  expect(forge.requests.filter(({ path }) => path.endsWith('/issues/comments'))).toHaveLength(2);
});

test('while issues keep changing, their feed stands in for two others, for half a minute', async () => {
  const world = await scenario();
  const { repo } = world;
  repo.createIssue('ann', { title: 'Second' });
  const { id } = repo.comment('ann', 2, 'Before');
  const poll = await watch(world);
  const pollAfterComment = () => {
    pass(10_000);
    repo.comment('ann', 1, 'More');
    return poll();
  };
  repo.editComment(id, 'After');
  world.statuses();
  expect([await pollAfterComment(), await pollAfterComment()]).toEqual([[1], [1]]);
  expect(world.statuses().filter((status) => status !== 304)).toHaveLength(2);
  expect(await pollAfterComment()).toEqual([1, 2]);
});
