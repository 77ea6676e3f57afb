import { describe, expect, test } from 'vitest';
import { pass, scenario } from '../test/scenario.ts';

test('creation is refused for a duplicate, an unknown head and no commits', async () => {
  const { repo, call, clone } = await scenario();
  await repo.commit('work', { files: { 'b.txt': '' }, message: 'Work' });
  await (
    await clone()
  )('push', 'origin', 'main:refs/heads/same');
  const create = (head: string) => call('POST pulls', { title: 'Title', head, base: 'main' });

  const racing = await Promise.all([create('work'), create('acme:work')]);
  expect(racing.find(({ status }) => status === 422)?.body.errors[0].message).toMatch('already exists for acme:work');
  expect((await create('missing')).body.errors).toMatchObject([{ field: 'head', code: 'invalid' }]);
  expect((await create('same')).body.errors).toMatchObject([{ message: 'No commits between main and same' }]);
  expect(repo.pulls()).toHaveLength(1);
});

test('list rows lack mergeable, and change with the counters of the repository', async () => {
  const { repo, call, openPull } = await scenario();
  await openPull('work');
  const { body, headers } = await call('GET pulls');
  expect(body[0]).not.toHaveProperty('mergeable');
  repo.createIssue('ann', { title: 'Unrelated' });
  expect((await call('GET pulls', undefined, { etag: headers.get('etag') })).status).toBe(200);
});

test('the head filter works only with an owner', async () => {
  const { get, openPull } = await scenario();
  await openPull('one');
  await openPull('two');
  expect(await get('pulls?head=acme:one')).toMatchObject([{ number: 1 }]);
  expect(await get('pulls?head=other:one')).toEqual([]);
  expect(await get('pulls?head=one')).toHaveLength(2);
});

test('mergeable is null for some reads after either side moves', async () => {
  const { forge, repo, get, openPull } = await scenario();
  forge.conditions.mergeableAfterReads = 2;
  await openPull('work', { files: { 'a.txt': 'ours\n' } });
  const read = async () => (await get('pulls/1')).mergeable;
  const threeReads = async () => [await read(), await read(), await read()];

  expect(await threeReads()).toEqual([null, null, true]);
  await repo.commit('main', { files: { 'a.txt': 'theirs\n' }, message: 'Conflict' });
  expect(await threeReads()).toEqual([null, null, false]);
  await expect(repo.merge('ann', 1)).rejects.toMatchObject({ status: 405 });
  await repo.commit('work', { files: { 'a.txt': 'theirs\n' }, message: 'Give way' });
  expect(await threeReads()).toEqual([null, null, true]);
});

describe('merging', () => {
  test.each([
    { method: 'merge', parents: 2 },
    { method: 'squash', parents: 1 },
  ] as const)('by $method joins both sides and closes the issues named', async ({ method, parents }) => {
    const { repo, openPull, clone } = await scenario();
    for (const title of ['Fixed', 'Mentioned']) repo.createIssue('ann', { title });
    await openPull('work', { body: 'Fixes #1, see #2, closes other/repo#2' });
    await repo.commit('main', { files: { 'a.txt': null, 'dir/ü "x".txt': 'x' }, message: 'Meanwhile' });
    await repo.merge('ann', 3, method);

    const git = await clone();
    expect(await git('ls-files', '-z')).toBe('dir/ü "x".txt\0work.txt\0');
    expect((await git('log', '-1', '--format=%P')).split(' ')).toHaveLength(parents);
    expect(repo.pull(3)).toMatchObject({ state: 'closed', merged: true, mergeSha: await git('rev-parse', 'HEAD') });
    expect(repo.issues().map((issue) => issue.state)).toEqual(['closed', 'open']);
    expect(() => repo.editIssue('ann', 3, { state: 'open' })).toThrow('has been merged');
  });

  test('into another branch closes no issue', async () => {
    const { repo, openPull } = await scenario();
    repo.createIssue('ann', { title: 'Issue' });
    await repo.commit('release', { files: {}, message: 'Branch off' });
    await openPull('work', { body: 'Closes #1', base: 'release' });
    await repo.merge('ann', 2);
    expect(repo.issue(1).state).toBe('open');
  });

  test('is blocked until the required reviews are in', async () => {
    const { forge, repo, get, openPull } = await scenario();
    forge.conditions.mergeableAfterReads = 0;
    repo.settings.requiredReviews = 1;
    await openPull('work');
    expect(() => repo.review('bot', 1, { event: 'APPROVE' })).toThrow(expect.objectContaining({ status: 422 }));
    repo.review('ann', 1, { event: 'REQUEST_CHANGES', body: 'No' });
    expect(await get('pulls/1')).toMatchObject({ mergeable: true, mergeable_state: 'blocked' });
    await expect(repo.merge('ann', 1)).rejects.toMatchObject({ status: 405 });

    repo.review('ann', 1, { event: 'APPROVE' });
    expect((await get('pulls/1')).mergeable_state).toBe('clean');
    await repo.merge('ann', 1);
    expect(repo.pull(1).merged).toBe(true);
  });
});

test('a closed pull request keeps its head until it is reopened', async () => {
  const { repo, openPull } = await scenario();
  const { headSha } = await openPull('work');
  repo.editIssue('ann', 1, { state: 'closed' });
  const later = await repo.commit('work', { files: { 'b.txt': '' }, message: 'Later' });
  expect(repo.pull(1).headSha).toBe(headSha);
  repo.editIssue('ann', 1, { state: 'open' });
  expect(repo.pull(1).headSha).toBe(later);
});

test("a draft review is its author's alone, and is submitted with its old ids and times", async () => {
  const { forge, repo, call, get, openPull } = await scenario();
  await openPull('work', { files: { 'a.txt': 'one\n2\nthree\n' } });
  const draft = repo.review('ann', 1, { comments: [{ path: 'a.txt', line: 2, body: 'Why?' }] });
  const own = await call('GET pulls/1/reviews', undefined, { token: forge.addUser('ann') });
  expect(own.body).toMatchObject([{ state: 'PENDING' }]);
  expect(own.body[0]).not.toHaveProperty('submitted_at');
  for (const path of ['pulls/1/reviews', 'pulls/1/comments', 'pulls/comments']) expect(await get(path)).toEqual([]);
  expect((await call(`POST pulls/1/reviews/${draft.id}/events`, { event: 'COMMENT' })).status).toBe(404);

  pass(9000);
  repo.submitReview(1, draft.id, 'COMMENT');
  expect(await get('pulls/1/reviews')).toMatchObject([{ id: draft.id, submitted_at: '2030-01-01T00:00:09Z' }]);
  expect(await get('pulls/comments')).toMatchObject([
    { id: draft.comments[0]!.id, updated_at: '2030-01-01T00:00:00Z', diff_hunk: '@@ -1,3 +1,3 @@\n one\n-two\n+2' },
  ]);
});
