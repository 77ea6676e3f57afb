import { expect, test } from 'vitest';
import { pass, scenario } from '../test/scenario.ts';

async function withCommit() {
  const world = await scenario();
  return { ...world, sha: await world.repo.commit('feature/x', { files: {}, message: 'Work' }) };
}

test('the latest check run of each name is listed, by SHA or by branch', async () => {
  const { repo, sha, call, get } = await withCommit();
  repo.setCheckRun(sha, { name: 'test', status: 'completed', conclusion: 'failure' });
  const { id } = repo.setCheckRun(sha, { name: 'test', status: 'in_progress' });
  for (const ref of [sha, sha.slice(0, 8), 'feature/x', 'heads/feature/x']) {
    expect(await get(`commits/${ref}/check-runs`)).toMatchObject({ check_runs: [{ id, conclusion: null }] });
  }
  expect((await get(`commits/${sha}/check-runs?filter=all`)).total_count).toBe(2);
  expect((await get('commits/main/check-runs')).total_count).toBe(0);
  expect((await call(`GET commits/${'1'.repeat(40)}/check-runs`)).status).toBe(422);
});

test('the combined status is pending with none, then follows the latest of each context', async () => {
  const { repo, sha, get } = await withCommit();
  expect(await get(`commits/${sha}/status`)).toMatchObject({ state: 'pending', total_count: 0 });
  repo.setStatus(sha, { context: 'build', state: 'success' });
  repo.setStatus(sha, { context: 'deploy', state: 'error' });
  expect((await get(`commits/${sha}/status`)).state).toBe('failure');
  repo.setStatus(sha, { context: 'deploy', state: 'success' });
  expect(await get(`commits/${sha}/status`)).toMatchObject({ state: 'success', total_count: 2 });
});

test('Actions shows the same results when checks cannot be read', async () => {
  const { repo, sha, call, get } = await withCommit();
  repo.settings.checksReadable = false;
  repo.setCheckRun((await repo.head('main'))!, { name: 'test', status: 'queued' });
  const failed = repo.setCheckRun(sha, { name: 'test', status: 'completed', conclusion: 'failure' });
  repo.setCheckRun(sha, { name: 'lint', status: 'queued' });
  const runs = async () => (await get(`actions/runs?head_sha=${sha}`)).workflow_runs;
  expect((await call(`GET commits/${sha}/check-runs`)).status).toBe(403);
  const [{ id, status }] = await runs();
  expect(status).toBe('in_progress');

  const passed = repo.setCheckRun(sha, { name: 'lint', status: 'completed', conclusion: 'success' });
  expect(await runs()).toMatchObject([{ id, status: 'completed', conclusion: 'failure' }]);
  expect((await get(`actions/runs/${id}/jobs`)).jobs).toMatchObject([{ id: passed.id }, { id: failed.id }]);
});

test('a log is behind a redirect that needs no token and lasts a minute', async () => {
  const { repo, sha, call } = await withCommit();
  const { id } = repo.setCheckRun(sha, { name: 'test', status: 'completed', conclusion: 'failure', log: '1 failed' });
  const location = (await call(`GET actions/jobs/${id}/logs`)).headers.get('location')!;
  expect(await (await fetch(location)).text()).toBe('1 failed');
  pass(60_000);
  expect((await fetch(location)).status).toBe(403);
});
