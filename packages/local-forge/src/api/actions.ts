import { checkRunsOf, inSameRun, workflowOf, workflowProgress } from '../model/checks.ts';
import type { CheckRun } from '../model/records.ts';
import { found } from '../model/refusal.ts';
import { progressView, runFilter, runIdOf } from './checks.ts';
import { fill, identity, links } from './fields.ts';
import { counted } from './listing.ts';
import { repositoryView } from './repository.ts';
import { queryOf, repositoryRoute, type RepositoryCall, type Route } from './route.ts';

const WORKFLOW_NAME = 'CI';

export const actionRoutes: readonly Route[] = [
  repositoryRoute('GET', '/actions/runs', (call) => {
    const wanted = call.location.searchParams.get('head_sha');
    const firsts = firstJobs(call).filter(({ sha }) => !wanted || sha === wanted);
    return counted(call, 'workflow_runs', firsts.toReversed(), (first) => runView(call, first));
  }),

  repositoryRoute('GET', '/actions/runs/{run_id}/jobs', (call) => {
    const first = found(firstJobs(call).find((job) => runIdOf(call, job) === Number(call.params['run_id'])));
    return counted(call, 'jobs', jobsWith(call, first, queryOf(call, runFilter).filter), (job) => jobView(call, job));
  }),

  repositoryRoute('GET', '/actions/jobs/{job_id}/logs', (call) => {
    const { log } = found(call.state.checkRuns.find((run) => run.id === Number(call.params['job_id'])));
    return { status: 302, headers: { location: call.downloads.offer(log) } };
  }),
];

/** One for each workflow run, oldest first. */
function firstJobs({ state }: RepositoryCall): CheckRun[] {
  return state.checkRuns.filter((job) => state.checkRuns.find((other) => inSameRun(other, job)) === job);
}

function jobsWith({ state }: RepositoryCall, job: CheckRun, filter?: 'latest' | 'all'): CheckRun[] {
  return checkRunsOf(state, job.sha, filter).filter((other) => inSameRun(other, job));
}

function runView(call: RepositoryCall, first: CheckRun): object {
  const { sha } = first;
  const workflow = workflowOf(first);
  const id = runIdOf(call, first);
  const url = `${call.api}/actions/runs/${id}`;
  const jobs = jobsWith(call, first);
  return {
    ...identity('WFR', id),
    ...workflowProgress(jobs),
    ...fill('name display_title', WORKFLOW_NAME),
    path: `.github/workflows/ci-${workflow}.yml`,
    workflow_id: workflow,
    check_suite_id: id,
    run_number: firstJobs(call).indexOf(first) + 1,
    event: 'push',
    head_sha: sha,
    head_branch: branchAt(call, sha),
    head_commit: null,
    pull_requests: [],
    ...fill('repository head_repository', repositoryView(call)),
    created_at: first.createdAt,
    updated_at: jobs[0]?.createdAt,
    url,
    html_url: `${call.html}/actions/runs/${id}`,
    workflow_url: `${call.api}/actions/workflows/${workflow}`,
    check_suite_url: `${call.api}/check-suites/${id}`,
    ...links(url, 'jobs logs artifacts cancel rerun'),
  };
}

function jobView(call: RepositoryCall, job: CheckRun): object {
  const runId = runIdOf(call, job);
  return {
    ...progressView(call, job),
    run_id: runId,
    workflow_name: WORKFLOW_NAME,
    head_branch: branchAt(call, job.sha),
    created_at: job.createdAt,
    steps: [],
    labels: [],
    ...fill('runner_id runner_name runner_group_id runner_group_name', null),
    url: `${call.api}/actions/jobs/${job.id}`,
    run_url: `${call.api}/actions/runs/${runId}`,
    check_run_url: `${call.api}/check-runs/${job.id}`,
  };
}

function branchAt({ state }: RepositoryCall, sha: string): string | null {
  return state.branches.find((branch) => branch.sha === sha)?.name ?? null;
}
