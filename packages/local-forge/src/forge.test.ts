import { describe, expect, test } from 'vitest';
import type { Fate } from './exchange.ts';
import { scenario, SLUG } from './test/scenario.ts';

describe('a write', () => {
  const cases: { fate: Fate; applied: number; status: number | string }[] = [
    { fate: { drop: 'before' }, applied: 0, status: 'dropped' },
    { fate: { drop: 'after' }, applied: 1, status: 'dropped' },
    { fate: { cut: true }, applied: 1, status: 'dropped' },
    { fate: { status: 502 }, applied: 0, status: 502 },
  ];

  test.each(cases)('with the fate $fate is applied $applied times', async ({ fate, applied, status }) => {
    const { forge, repo, call } = await scenario();
    forge.intercept = () => fate;
    const body = { title: 'Issue' };
    const reply = await call('POST issues?x=1', body).catch(() => ({ status: 'dropped' }));
    expect(reply.status).toBe(status);
    expect(repo.issues()).toHaveLength(applied);
    expect(forge.requests).toEqual([
      {
        kind: 'api',
        method: 'POST',
        path: `/repos/${SLUG}/issues`,
        query: '?x=1',
        login: 'bot',
        write: true,
        body,
        status,
      },
    ]);
  });

  test('is applied before `meanwhile` runs, and dropped after', async () => {
    const { forge, repo, call } = await scenario();
    const meanwhile = async () => {
      await repo.commit('main', { files: {}, message: 'Takes a while' });
      repo.comment('ann', 1, 'Seen');
    };
    forge.intercept = () => ({ drop: 'after', meanwhile });
    await expect(call('POST issues', { title: 'Issue' })).rejects.toThrow('fetch failed');
    expect(repo.comments(1)).toHaveLength(1);
  });
});

test('an intercept that throws shows as a 500 with its cause', async () => {
  const { forge, repo, call } = await scenario();
  forge.intercept = () => void repo.issue(9);
  expect(await call('GET labels')).toMatchObject({ status: 500, body: { message: 'Error: Not Found' } });
});

test('closing does not wait for a request that an intercept holds', async () => {
  const { forge, call } = await scenario();
  forge.intercept = async () => {
    await forge.close();
    return undefined;
  };
  await expect(call('GET labels')).rejects.toThrow('fetch failed');
});

test('a repository has its own default branch and a slug that ignores case', async () => {
  const { forge, get } = await scenario();
  const repo = await forge.addRepository('acme/Other.js', { defaultBranch: 'trunk' });
  expect(forge.repository('ACME/other.js')).toBe(repo);
  expect(await get('/repos/acme/other.js')).toMatchObject({ full_name: 'acme/Other.js', default_branch: 'trunk' });
  expect([await repo.head('trunk'), await repo.head('main')]).toEqual([expect.any(String), undefined]);
});

test.each([SLUG, '../outside', 'acme/..', 'widgets'])('a repository cannot be added as %s', async (slug) => {
  const { forge } = await scenario();
  await expect(forge.addRepository(slug)).rejects.toMatchObject({ status: 422 });
});
