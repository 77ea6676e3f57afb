import type { Fate, Repo } from '@org/local-forge';
import * as v from 'valibot';
import { describe, expect, test } from 'vitest';
import { checksOf } from './ci.ts';
import { clientOf, scenario } from './test/scenario.ts';

function addComments(repo: Repo, count: number) {
  return Array.from({ length: count }, (_, index) => repo.comment('ann', 1, `Comment ${index}`));
}

describe('reads', () => {
  test('are 304s until something changes', async () => {
    const { repo, github, statuses } = await scenario();
    const first = await github.issue(1);
    expect(await github.issue(1)).toEqual(first);
    repo.addLabel('ann', 1, 'bug');
    expect((await github.issue(1)).labels).toEqual(['bug']);
    expect(statuses()).toEqual([200, 304, 200]);
  });

  test('are cached page by page', async () => {
    const { repo, github, statuses } = await scenario();
    const comments = addComments(repo, 250);
    await github.comments(1);
    expect(statuses()).toEqual([200, 200, 200]);

    repo.editComment(comments[150]!.id, 'Edited');
    expect((await github.comments(1)).map(({ body }) => body)).toEqual(repo.comments(1).map(({ body }) => body));
    expect(statuses()).toEqual([304, 200, 304]);
  });

  test.each([100, 200])('probe past a full last page, at %i rows', async (count) => {
    const { repo, github, statuses } = await scenario();
    addComments(repo, count);
    await github.comments(1);
    expect(await github.comments(1)).toHaveLength(count);
    statuses();

    addComments(repo, 1);
    expect(await github.comments(1)).toHaveLength(count + 1);
    expect(statuses().slice(-2)).toEqual([304, 200]);
  });

  test('neither repeat nor miss a row past a full last page that a cursor led to', async () => {
    const { repo, github } = await scenario();
    const listed = async () => (await github.issues({ state: 'open' })).map(({ number }) => number);
    const numbers = () => repo.issues().map(({ number }) => number);
    for (let count = 1; count < 200; count++) repo.createIssue('ann', { title: 'Another' });
    await listed();
    expect(await listed()).toEqual(numbers());

    repo.createIssue('ann', { title: 'On the third page' });
    expect(await listed()).toEqual(numbers());
  });

  test('follow a server whose pages are smaller than asked for', async () => {
    const { forge, repo, github } = await scenario();
    forge.conditions.maxPageSize = 2;
    addComments(repo, 4);
    await github.comments(1);
    addComments(repo, 1);
    expect(await github.comments(1)).toHaveLength(5);
  });

  test('of a comment just written are free', async () => {
    const { github, statuses } = await scenario();
    const { id } = await github.createComment(1, 'Hello');
    const updated = await github.updateComment(id, 'Hello again');
    expect(await github.comment(id)).toEqual(updated);
    expect(statuses()).toEqual([201, 200, 304]);
  });

  test('that are asked for together share one request', async () => {
    const { github, statuses } = await scenario();
    await Promise.all([github.issue(1), github.issue(1), github.issue(1)]);
    expect(statuses()).toEqual([200]);
  });

  test('never share a request that may have been answered before our own write', async () => {
    const { forge, github, statuses } = await scenario();
    let release = () => {};
    const isHeld = new Promise<void>((held) => {
      forge.intercept = () => {
        forge.intercept = undefined;
        return { drop: 'after', meanwhile: () => new Promise((resolve) => ((release = resolve), held())) };
      };
    });
    const early = github.issue(1).catch(() => 'lost');
    await isHeld;
    await github.addLabel(1, 'bug');
    const late = Promise.all([github.issue(1), github.issue(1)]);
    release();
    expect(await late).toMatchObject([{ labels: ['bug'] }, { labels: ['bug'] }]);
    expect(await early).toBe('lost');
    expect(statuses()).toEqual([200, 'dropped', 200]);
  });

  test.each(['issue', 'comments'] as const)('fail on a cut body, and do not cache it (%s)', async (read) => {
    const { forge, repo, github, statuses } = await scenario();
    const before = await github[read](1);
    addComments(repo, 1);
    forge.intercept = () => ({ cut: true });
    await expect(github[read](1)).rejects.toMatchObject({ failure: 'unreachable' });

    forge.intercept = undefined;
    expect(await github[read](1)).not.toEqual(before);
    expect(statuses()).toEqual([200, 'dropped', 200]);
  });
});

describe('a write', () => {
  const cases: { fate: Fate; applied: number }[] = [
    { fate: { status: 502 }, applied: 0 },
    { fate: { drop: 'before' }, applied: 0 },
    { fate: { drop: 'after' }, applied: 1 },
    { fate: { cut: true }, applied: 1 },
  ];

  test.each(cases)('is not repeated after $fate', async ({ fate, applied }) => {
    const { forge, repo, github } = await scenario();
    // Leaves a connection to reuse, which is when HTTP clients are most inclined to resend.
    await github.issue(1);
    forge.intercept = () => fate;
    await expect(github.createComment(1, 'Once')).rejects.toMatchObject({ failure: 'unreachable' });
    expect(forge.requests.filter(({ write }) => write)).toHaveLength(1);
    expect(repo.comments(1)).toHaveLength(applied);
  });

  test('stays a write across a redirect', async () => {
    const { forge, repo, github } = await scenario();
    repo.createIssue('ann', { title: 'Second' });
    const location = `${forge.apiUrl}${github.path}/issues/2/comments`;
    forge.intercept = ({ path }) => (path.includes('/1/') ? { status: 301, headers: { location } } : undefined);
    await github.createComment(1, 'Hello');
    expect(repo.comments(2)).toMatchObject([{ body: 'Hello' }]);
  });
});

test('a redirect to another origin is not followed', async () => {
  const [{ forge, github }, other] = [await scenario(), await scenario()];
  forge.intercept = () => ({ status: 301, headers: { location: `${other.forge.apiUrl}/user` } });
  await expect(github.issue(1)).rejects.toMatchObject({ failure: 'refused' });
  expect(other.forge.requests).toEqual([]);
});

test.each([
  [401, 'unauthorized'],
  [403, 'refused'],
  [404, 'gone'],
  [410, 'gone'],
  [422, 'refused'],
  [503, 'unreachable'],
])('a %i is %s', async (status, failure) => {
  const { forge, github } = await scenario();
  forge.intercept = () => ({ status });
  await expect(github.issue(1)).rejects.toMatchObject({ failure });
});

test('a 410 to everything, as for a retired API version, does not pass for a lost repository', async () => {
  const { forge, github } = await scenario();
  forge.intercept = () => ({ status: 410 });
  const refusal = { failure: 'refused', message: expect.stringContaining('API version 2022-11-28') };
  await expect(github.describe()).rejects.toMatchObject(refusal);
  await expect(github.issues({ state: 'open' })).rejects.toMatchObject(refusal);
  await expect(checksOf(github, 'main')).rejects.toMatchObject(refusal);
});

test('a refusal keeps a cause that GitHub gives as a bare sentence', async () => {
  const { repo, github } = await scenario();
  await repo.commit('work', { files: { 'a.txt': '' }, message: 'Work' });
  await github.createPull({ title: 'Work', body: '', head: 'work', base: 'main' });
  const approval = { method: 'POST', url: `${github.path}/pulls/2/reviews`, body: { event: 'APPROVE' } } as const;
  await expect(github.client.write(approval, v.unknown())).rejects.toThrow('Can not approve your own pull request');
});

test('a refusal keeps a cause that comes with no list around it', async () => {
  const body = JSON.stringify({ message: 'Bad Request', errors: 'That is not a supported version.' });
  const client = await clientOf((_, response) =>
    response.writeHead(400, { 'content-type': 'application/json' }).end(body),
  );
  await expect(client.viewer()).rejects.toThrow('Bad Request: That is not a supported version.');
});
