import { describe, expect, test } from 'vitest';
import { pass, scenario } from '../test/scenario.ts';

const numbers = (rows: { number: number }[]) => rows.map((row) => row.number);

async function withIssues(count: number) {
  const world = await scenario();
  for (let index = 0; index < count; index++) world.repo.createIssue('ann', { title: 'Issue' });
  return world;
}

test('a request needs a known token, in either scheme', async () => {
  const { forge, token } = await scenario();
  const statusWith = async (authorization: string) =>
    (await fetch(`${forge.apiUrl}/user`, { headers: { authorization } })).status;
  expect(await statusWith(`token ${token}`)).toBe(200);
  expect(await statusWith(`Bearer ${token}`)).toBe(200);
  expect(await statusWith('token unknown')).toBe(401);
  expect(await statusWith('')).toBe(401);
});

test('bad input is refused and changes nothing', async () => {
  const { forge, repo, token, call } = await scenario();
  const request = { method: 'POST', headers: { authorization: `token ${token}` }, body: '{' };
  expect((await fetch(`${forge.apiUrl}/repos/${repo.slug}/issues`, request)).status).toBe(400);
  expect((await call('POST issues', { title: 7 })).status).toBe(422);
  expect((await call('POST issues', { title: 'Fine', labels: [''] })).status).toBe(422);
  expect((await call('GET issues?state=ajar')).status).toBe(422);
  expect((await call('DELETE issues/1/labels/%ff')).status).toBe(400);
  expect((await call('GET issues/first')).status).toBe(404);
  expect(repo.issues()).toEqual([]);
});

describe('paging', () => {
  test('gives 30 rows unless asked, and at most 100', async () => {
    const { get } = await withIssues(101);
    expect(await get('issues')).toHaveLength(30);
    expect(await get('issues?per_page=500')).toHaveLength(100);
  });

  test('links to the next page until the last, keeping the query', async () => {
    const { forge, call } = await withIssues(3);
    forge.conditions.maxPageSize = 2;
    const first = await call('GET issues?direction=asc');
    const [, next] = /<[^>]*\/(issues[^>]*)>; rel="next"/.exec(first.headers.get('link')!)!;
    const second = await call(`GET ${next}`);
    expect([numbers(first.body), numbers(second.body)]).toEqual([[1, 2], [3]]);
    expect(second.headers.get('link')).not.toContain('next');
  });
});

describe('ETags', () => {
  test('hold for one URL, one token and one content', async () => {
    const { forge, repo, call } = await withIssues(1);
    const { headers } = await call('GET issues');
    const etag = headers.get('etag');
    expect(headers.get('cache-control')).toContain('max-age=60');
    expect((await call('GET issues', undefined, { etag })).status).toBe(304);
    expect((await call('GET issues?page=1', undefined, { etag })).status).toBe(200);
    expect((await call('GET issues', undefined, { etag, token: forge.addUser('bot') })).status).toBe(200);
    repo.addLabel('ann', 1, 'bug');
    expect((await call('GET issues', undefined, { etag })).status).toBe(200);
  });

  test.each([
    { case: 'say nothing of later pages', perPage: 2, maxPageSize: 100, status: 304 },
    { case: 'show a new page when the forge shrinks pages', perPage: 100, maxPageSize: 2, status: 200 },
  ])('$case', async ({ perPage, maxPageSize, status }) => {
    const { forge, repo, call } = await withIssues(2);
    forge.conditions.maxPageSize = maxPageSize;
    const line = `GET issues?direction=asc&per_page=${perPage}`;
    const etag = (await call(line)).headers.get('etag');
    repo.createIssue('ann', { title: 'On the next page' });
    expect((await call(line, undefined, { etag })).status).toBe(status);
  });

  test('of a written comment are those of its GET', async () => {
    const { call } = await withIssues(1);
    const { body, headers } = await call('POST issues/1/comments', { body: 'Hello' });
    expect((await call(`GET issues/comments/${body.id}`, undefined, { etag: headers.get('etag') })).status).toBe(304);
  });
});

describe('rate limits', () => {
  test('the primary one is per user, spares 304s and ends with its window', async () => {
    const { forge, call } = await scenario();
    forge.conditions.rateLimit = { limit: 2, windowMs: 60_000 };
    const etag = (await call('GET labels')).headers.get('etag');
    const replies = [await call('GET labels', undefined, { etag }), await call('GET labels'), await call('GET labels')];
    expect(replies.map(({ status, headers }) => [status, headers.get('x-ratelimit-remaining')])).toEqual([
      [304, '1'],
      [200, '0'],
      [403, '0'],
    ]);
    expect((await call('GET labels', undefined, { token: forge.addUser('ann') })).status).toBe(200);
    pass(Number(replies[2]!.headers.get('x-ratelimit-reset')) * 1000 - Date.now());
    expect((await call('GET labels')).status).toBe(200);
  });

  test('the secondary one counts 304s, applies no refused write and names its wait', async () => {
    const { forge, repo, call } = await scenario();
    forge.conditions.secondaryLimit = { limit: 2, windowMs: 30_000 };
    await call('GET labels', undefined, { etag: (await call('GET labels')).headers.get('etag') });
    const refused = await call('POST issues', { title: 'Too soon' });
    expect([refused.status, refused.headers.get('retry-after'), repo.issues()]).toEqual([429, '30', []]);
    pass(30_000);
    expect((await call('GET labels')).status).toBe(200);
  });
});

describe('read lag', () => {
  test('shows the past to reads, and the present to writes and the model', async () => {
    const { forge, repo, call, get } = await withIssues(1);
    forge.conditions.readLagMs = 5000;
    expect((await call('POST issues/1/labels', ['bug'])).body).toMatchObject([{ name: 'bug' }]);
    pass(3000);
    await call('POST issues', { title: 'New' });
    expect(repo.issues()).toMatchObject([{ labels: ['bug'] }, { title: 'New' }]);
    expect(await get('issues')).toMatchObject([{ number: 1, labels: [] }]);

    pass(2000);
    expect(await get('issues')).toMatchObject([{ number: 1, labels: [{ name: 'bug' }] }]);
    expect((await call('GET issues/2')).status).toBe(404);
    pass(3000);
    expect((await call('GET issues/2')).status).toBe(200);
  });

  test('keeps head.sha behind git until it is turned off', async () => {
    const { forge, repo, get, openPull } = await scenario();
    const { headSha } = await openPull('work');
    forge.conditions.readLagMs = 5000;
    const pushed = await repo.commit('work', { files: { 'b.txt': 'more' }, message: 'More' });
    expect([(await get('pulls/1')).head.sha, await repo.head('work')]).toEqual([headSha, pushed]);
    forge.conditions.readLagMs = 0;
    expect((await get('pulls/1')).head.sha).toBe(pushed);
  });
});
