import { checkRunsOf, workflowProgress } from '../model/checks.ts';
import type { CheckRun } from '../model/records.ts';
import { found } from '../model/refusal.ts';
import { progressView, runFilter, runIdOf } from './checks.ts';
import { fill, identity, links } from './fields.ts';
import { counted } from './listing.ts';
import { repositoryView } from './repository.ts';
import { queryOf, repositoryRoute, type RepositoryCall, type Route } from './route.ts';

const WORKFLOW = { id: 1, name: 'CI', path: '.github/workflows/ci.yml' };

export const actionRoutes: readonly Route[] = [
  repositoryRoute('GET', '/actions/runs', (call) => {
    const wanted = call.location.searchParams.get('head_sha');
    const commits = checkedCommits(call).filter((sha) => !wanted || sha === wanted);
    return counted(call, 'workflow_runs', commits.toReversed(), (sha) => runView(call, sha));
  }),

  repositoryRoute('GET', '/actions/runs/{run_id}/jobs', (call) => {
    const sha = found(checkedCommits(call).find((commit) => runIdOf(call, commit) === Number(call.params['run_id'])));
    const jobs = checkRunsOf(call.state, sha, queryOf(call, runFilter).filter);
    return counted(call, 'jobs', jobs, (job) => jobView(call, job));
  }),

  repositoryRoute('GET', '/actions/jobs/{job_id}/logs', (call) => {
    const { log } = found(call.state.checkRuns.find((run) => run.id === Number(call.params['job_id'])));
    return { status: 302, headers: { location: call.downloads.offer(log) } };
  }),
];

function checkedCommits({ state }: RepositoryCall): string[] {
  return [...new Set(state.checkRuns.map((run) => run.sha))];
}

function runView(call: RepositoryCall, sha: string): object {
  const id = runIdOf(call, sha);
  const url = `${call.api}/actions/runs/${id}`;
  const history = checkRunsOf(call.state, sha, 'all');
  return {
    ...identity('WFR', id),
    ...workflowProgress(checkRunsOf(call.state, sha)),
    ...fill('name display_title', WORKFLOW.name),
    path: WORKFLOW.path,
    workflow_id: WORKFLOW.id,
    run_number: checkedCommits(call).indexOf(sha) + 1,
    event: 'push',
    head_sha: sha,
    head_branch: branchAt(call, sha),
    head_commit: null,
    pull_requests: [],
    ...fill('repository head_repository', repositoryView(call)),
    created_at: history.at(-1)?.createdAt,
    updated_at: history[0]?.createdAt,
    url,
    html_url: `${call.html}/actions/runs/${id}`,
    workflow_url: `${call.api}/actions/workflows/${WORKFLOW.id}`,
    check_suite_url: `${call.api}/check-suites/${id}`,
    ...links(url, 'jobs logs artifacts cancel rerun'),
  };
}

function jobView(call: RepositoryCall, job: CheckRun): object {
  const runId = runIdOf(call, job.sha);
  return {
    ...progressView(call, job),
    run_id: runId,
    workflow_name: WORKFLOW.name,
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
