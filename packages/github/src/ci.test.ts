import { expect, test } from 'vitest';
import { checksOf } from './ci.ts';
import { GitHubRepository } from './repository.ts';
import { clientOf } from './test/scenario.ts';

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
