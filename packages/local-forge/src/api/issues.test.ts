import { describe, expect, test } from 'vitest';
import type { Repo } from '../model/repo.ts';
import { pass, scenario } from '../test/scenario.ts';

const numbers = (rows: { number: number }[]) => rows.map((row) => row.number);

describe('updated_at', () => {
  const cases: [action: string, moves: boolean, act: (repo: Repo) => unknown][] = [
    ['a comment', true, (repo) => repo.comment('ann', 2, 'More')],
    ['a body edit', true, (repo) => repo.editIssue('ann', 2, { body: 'Edited' })],
    ['closing', true, (repo) => repo.editIssue('ann', 2, { state: 'closed' })],
    ['a new label', true, (repo) => repo.addLabel('ann', 2, 'question')],
    ['a removed label', true, (repo) => repo.removeLabel('ann', 2, 'bug')],
    ['a push', true, (repo) => repo.commit('work', { files: { 'c.txt': '' }, message: 'More' })],
    ['a review', true, (repo) => repo.review('ann', 2, { event: 'APPROVE' })],
    ['a draft review', false, (repo) => repo.review('ann', 2, { body: 'Draft' })],
    ['a label it has', false, (repo) => repo.addLabel('ann', 2, 'BUG')],
    ['a comment edit', false, (repo) => repo.editComment(repo.comments(2)[0]!.id, 'Edited')],
    ['a comment deletion', false, (repo) => repo.deleteComment(repo.comments(2)[0]!.id)],
    ['a move of the base', false, (repo) => repo.commit('main', { files: { 'c.txt': '' }, message: 'More' })],
    ['a check', false, (repo) => repo.setCheckRun(repo.pull(2).headSha, { name: 'test', status: 'queued' })],
  ];

  test.each(cases)('of a pull request after %s (moves: %s)', async (_, moves, act) => {
    const { repo, get, openPull } = await scenario();
    repo.createIssue('ann', { title: 'Linked' });
    await openPull('work', { body: 'Closes #1' });
    repo.addLabel('ann', 2, 'bug');
    repo.comment('ann', 2, 'First');
    pass(2000);
    await act(repo);
    expect((await get('pulls/2')).updated_at).toBe(`2030-01-01T00:00:0${moves ? 2 : 0}Z`);
    expect((await get('issues/1')).updated_at).toBe('2030-01-01T00:00:00Z');
  });
});

test('the list has pull requests, and filters and sorts', async () => {
  const { repo, get, openPull } = await scenario();
  repo.createIssue('ann', { title: 'Both', labels: ['bug', 'question'] });
  repo.createIssue('ann', { title: 'One', labels: ['bug'] });
  await openPull('work');
  pass(1000);
  repo.editIssue('ann', 2, { state: 'closed' });

  expect(await get('issues')).toMatchObject([{ number: 3, pull_request: {} }, { number: 1 }]);
  expect(numbers(repo.issues())).toEqual([1, 2]);
  expect(numbers(await get('issues?state=all&labels=BUG,question'))).toEqual([1]);
  expect(numbers(await get('issues?state=all&sort=updated&direction=asc'))).toEqual([1, 3, 2]);
  expect(numbers(await get('issues?state=all&since=2030-01-01T00:00:01Z'))).toEqual([2]);
});

test('a deleted issue answers 410 and leaves the feeds', async () => {
  const { repo, call, get } = await scenario();
  repo.createIssue('ann', { title: 'Spam' });
  repo.comment('ann', 1, 'More spam');
  repo.deleteIssue(1);
  expect((await call('GET issues/1/comments')).status).toBe(410);
  expect(() => repo.comment('ann', 1, 'Hello')).toThrow(expect.objectContaining({ status: 410 }));
  expect([await get('issues?state=all'), await get('issues/comments')]).toEqual([[], []]);
  expect(repo.createIssue('ann', { title: 'Next' }).number).toBe(2);
});

test('a deleted account is null or ghost, and an empty body is null', async () => {
  const { repo, get } = await scenario();
  repo.createIssue(null, { title: 'Orphan', body: '', labels: ['bug'] });
  expect(await get('issues/1')).toMatchObject({ user: null, body: null });
  expect(await get('issues/1/events')).toMatchObject([{ event: 'labeled', actor: { login: 'ghost' } }]);
});

describe('labels', () => {
  test('ignore case, and adding a missing one creates it', async () => {
    const { repo, call } = await scenario();
    repo.createIssue('ann', { title: 'Issue' });
    await call('POST issues/1/labels', { labels: ['BUG', 'stage: a/b'] });
    expect(repo.issue(1).labels).toEqual(['bug', 'stage: a/b']);
    expect(repo.labels.at(-1)).toEqual({ name: 'stage: a/b', color: 'ededed', description: '' });
    expect((await call('POST labels', { name: 'Stage: A/B' })).body.errors).toMatchObject([{ code: 'already_exists' }]);

    const removal = `DELETE issues/1/labels/${encodeURIComponent('STAGE: a/b')}`;
    expect([(await call(removal)).status, (await call(removal)).status]).toEqual([200, 404]);
  });

  test.each(['PUT issues/1/labels', 'PATCH issues/1'])('are replaced by %s', async (line) => {
    const { repo, call } = await scenario();
    repo.createIssue('ann', { title: 'Issue', labels: ['bug', 'invalid'] });
    await call(line, { labels: ['Invalid', 'question'] });
    expect(repo.issue(1).labels).toEqual(['invalid', 'question']);
  });

  test('when renamed leave old events and updated_at alone', async () => {
    const { repo, call, get } = await scenario();
    const before = repo.createIssue('ann', { title: 'Issue', labels: ['bug'] });
    pass(2000);
    await call('PATCH labels/bug', { new_name: 'defect' });
    expect(repo.issue(1)).toEqual({ ...before, labels: ['defect'] });
    expect(await get('issues/1/events')).toMatchObject([{ actor: { login: 'ann' }, label: { name: 'bug' } }]);
  });
});

test('comments on issues and pull requests share ids that outgrow 32 signed bits', async () => {
  const { repo, openPull } = await scenario();
  repo.createIssue('ann', { title: 'Issue' });
  await openPull('work');
  const ids = [1, 2, 1].map((number) => repo.comment('ann', number, 'Hello').id);
  expect(ids).toEqual([3_500_000_001, 3_500_000_002, 3_500_000_003]);
});

test('a comment is limited in bytes and a body in code points', async () => {
  const { call, openPull } = await scenario();
  await openPull('work');
  const statusOf = async (line: string, body: string) => (await call(line, { body })).status;
  expect(await statusOf('POST issues/1/comments', 'a'.repeat(262_144))).toBe(201);
  expect(await statusOf('POST issues/1/comments', '😀'.repeat(65_537))).toBe(422);
  expect(await statusOf('POST issues/1/comments', ' ')).toBe(422);
  expect(await statusOf('PATCH pulls/1', '😀'.repeat(65_536))).toBe(200);
  expect(await statusOf('PATCH pulls/1', 'a'.repeat(65_537))).toBe(422);
});
