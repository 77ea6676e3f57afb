import * as v from 'valibot';
import { checkRunsOf, combinedState, inSameRun, statusesOf } from '../model/checks.ts';
import { tipOf } from '../model/lookup.ts';
import type { CheckRun, CommitStatus } from '../model/records.ts';
import { found, Refusal } from '../model/refusal.ts';
import { fill, identity } from './fields.ts';
import { counted, paged } from './listing.ts';
import { repositoryView } from './repository.ts';
import { queryOf, repositoryRoute, type RepositoryCall, type Route } from './route.ts';
import { userView } from './users.ts';

/** Keeps a client from getting away with a job's id where a run's is needed. */
const RUN_ID_OFFSET = -35_000_000_000;

export const runFilter = v.object({ filter: v.optional(v.picklist(['latest', 'all'])) });

export const checkRoutes: readonly Route[] = [
  repositoryRoute('GET', '/commits/{ref}/check-runs', async (call) => {
    if (!call.repo.settings.checksReadable) throw new Refusal(403, 'Resource not accessible by personal access token');
    const sha = await commitOf(call);
    if (!sha) throw new Refusal(422, `No commit found for SHA: ${call.params['ref']}`);
    const runs = checkRunsOf(call.state, sha, queryOf(call, runFilter).filter);
    return counted(call, 'check_runs', runs, (run) => checkRunView(call, run));
  }),

  repositoryRoute('GET', '/commits/{ref}/status', async (call) => {
    const sha = found(await commitOf(call));
    const statuses = statusesOf(call.state, sha);
    const page = paged(call, statuses, (status) => statusView(call, status));
    const body = {
      sha,
      state: combinedState(statuses),
      total_count: statuses.length,
      statuses: page.body,
      repository: repositoryView(call),
      commit_url: `${call.api}/commits/${sha}`,
      url: `${call.api}/commits/${sha}/status`,
    };
    return { ...page, body };
  }),
];

/** The id of a check's workflow run and suite, which follows from the first check in them. */
export function runIdOf({ state }: RepositoryCall, check: CheckRun): number {
  return found(state.checkRuns.find((other) => inSameRun(other, check))).id + RUN_ID_OFFSET;
}

/** The fields that a check run and its job have in common. */
export function progressView(call: RepositoryCall, run: CheckRun): object {
  return {
    ...identity('CR', run.id),
    name: run.name,
    head_sha: run.sha,
    status: run.status,
    conclusion: run.conclusion,
    started_at: run.createdAt,
    completed_at: run.status === 'completed' ? run.createdAt : null,
    html_url: jobPageOf(call, run),
  };
}

function jobPageOf(call: RepositoryCall, run: CheckRun): string {
  return `${call.html}/actions/runs/${runIdOf(call, run)}/job/${run.id}`;
}

function checkRunView(call: RepositoryCall, run: CheckRun): object {
  const url = `${call.api}/check-runs/${run.id}`;
  return {
    ...progressView(call, run),
    url,
    details_url: jobPageOf(call, run),
    external_id: '',
    check_suite: { id: runIdOf(call, run) },
    output: { ...fill('title summary text', null), annotations_count: 0, annotations_url: `${url}/annotations` },
    app: {
      ...identity('A', 1),
      slug: 'github-actions',
      name: 'GitHub Actions',
      description: null,
      owner: userView(call, 'github'),
      ...fill('external_url html_url', `${call.url}/apps/github-actions`),
      ...fill('created_at updated_at', call.state.createdAt),
      permissions: {},
      events: [],
    },
    pull_requests: [],
  };
}

function statusView(call: RepositoryCall, status: CommitStatus): object {
  return {
    ...identity('SC', status.id),
    context: status.context,
    state: status.state,
    description: status.description,
    url: `${call.api}/statuses/${status.sha}`,
    ...fill('target_url avatar_url', null),
    ...fill('created_at updated_at', status.createdAt),
  };
}

/** Git is asked only about a commit that the model has not heard of. */
async function commitOf({ state, store, params }: RepositoryCall): Promise<string | undefined> {
  const { ref = '' } = params;
  if ([...state.branches, ...state.checkRuns, ...state.statuses].some(({ sha }) => sha === ref)) return ref;
  return tipOf(state, ref.replace(/^(refs\/)?heads\//, '')) ?? store.git.findCommit(ref);
}
