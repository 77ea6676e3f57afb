import { expect, test } from 'vitest';
import { checksOf } from './ci.ts';
import { GitHubRepository } from './repository.ts';
import { clientOf, scenario } from './test/scenario.ts';

test('a job replaces an earlier run of its workflow, but not its namesake in another workflow', async () => {
  const runs = [
    { workflow: 1, conclusion: 'cancelled' },
    { workflow: 2, conclusion: 'failure' },
    { workflow: 1, conclusion: 'success' },
  ].map((run, index) => ({ ...run, id: index + 1, name: 'test', app: { slug: 'github-actions' } }));
  const body = JSON.stringify({
    check_runs: runs.map((run) => ({ ...run, check_suite: { id: 100 + run.id } })),
    workflow_runs: runs.map((run) => ({ ...run, workflow_id: run.workflow, check_suite_id: 100 + run.id })),
    statuses: [],
  });
  const client = await clientOf((_, response) => response.end(body));
  expect(await checksOf(new GitHubRepository(client, 'acme/widgets'), 'main')).toMatchObject([
    { jobId: 3, state: 'passed' },
    { jobId: 2, state: 'failed' },
  ]);
});

test.each([true, false])('a failure names its workflow (check runs readable: %s)', async (checksReadable) => {
  const { repo, github } = await scenario();
  repo.settings.checksReadable = checksReadable;
  const sha = (await repo.head('main'))!;
  repo.setCheckRun(sha, { name: 'test', status: 'completed', conclusion: 'failure', workflow: 2 });
  const failure = expect.objectContaining({ name: 'test', state: 'failed', workflow: 2 });
  expect(await checksOf(github, sha)).toEqual([failure]);

  repo.setCheckRun(sha, { name: 'test', status: 'completed', conclusion: 'success' });
  expect(await checksOf(github, sha)).toEqual([failure, expect.objectContaining({ state: 'passed', workflow: 1 })]);
});
