import { timestamp, type CheckRun, type CommitStatus, type RepositoryState } from './records.ts';
import { badField } from './refusal.ts';
import { nextId } from './site.ts';
import type { Store } from './store.ts';

const WORST_FIRST = ['failure', 'timed_out', 'action_required', 'cancelled', 'success', 'neutral'] as const;

export type NewCheckRun = Pick<CheckRun, 'name' | 'status'> &
  Partial<Pick<CheckRun, 'conclusion' | 'log' | 'workflow'>>;
export type NewStatus = Pick<CommitStatus, 'context' | 'state'> & { readonly description?: string };

export function addCheckRun(store: Store, sha: string, fields: NewCheckRun): CheckRun {
  const { name, status, conclusion = null, log = '', workflow } = fields;
  if ((status === 'completed') !== (conclusion !== null)) throw badField('CheckRun', 'conclusion');
  store.willChange();
  const id = nextId(store.site, 'checkRun');
  const run = { id, sha, workflow, name, status, conclusion, log, createdAt: timestamp() };
  store.state.checkRuns.push(run);
  return run;
}

export function addStatus(store: Store, sha: string, { context, state, description }: NewStatus): CommitStatus {
  store.willChange();
  const id = nextId(store.site, 'status');
  const status = { id, sha, context, state, description: description ?? null, createdAt: timestamp() };
  store.state.statuses.push(status);
  return status;
}

/** A commit's check runs, newest first. Unless `all` is asked for, a later run hides the others of its workflow and name. */
export function checkRunsOf(state: RepositoryState, sha: string, filter: 'latest' | 'all' = 'latest'): CheckRun[] {
  const runs = state.checkRuns.filter((run) => run.sha === sha);
  return filter === 'all' ? runs.toReversed() : latestBy(runs, (run) => `${workflowOf(run)}/${run.name}`);
}

/** The check runs of one commit and one workflow make up a workflow run, and its suite. */
export function inSameRun(a: CheckRun, b: CheckRun): boolean {
  return a.sha === b.sha && workflowOf(a) === workflowOf(b);
}

export function workflowOf({ workflow = 1 }: CheckRun): number {
  return workflow;
}

export function statusesOf(state: RepositoryState, sha: string): CommitStatus[] {
  const statuses = state.statuses.filter((status) => status.sha === sha);
  return latestBy(statuses, (status) => status.context.toLowerCase());
}

/** No statuses at all reads as pending. */
export function combinedState(statuses: readonly CommitStatus[]): 'failure' | 'pending' | 'success' {
  if (statuses.some(({ state }) => state === 'failure' || state === 'error')) return 'failure';
  return statuses.length === 0 || statuses.some(({ state }) => state === 'pending') ? 'pending' : 'success';
}

/** How far a workflow run with these jobs has come. */
export function workflowProgress(jobs: readonly CheckRun[]): Pick<CheckRun, 'status' | 'conclusion'> {
  if (jobs.every(({ status }) => status === 'queued')) return { status: 'queued', conclusion: null };
  if (jobs.some(({ status }) => status !== 'completed')) return { status: 'in_progress', conclusion: null };
  const conclusion = WORST_FIRST.find((candidate) => jobs.some((job) => job.conclusion === candidate));
  return { status: 'completed', conclusion: conclusion ?? 'skipped' };
}

function latestBy<T extends { id: number }>(rows: readonly T[], keyOf: (row: T) => string): T[] {
  return [...new Map(rows.map((row) => [keyOf(row), row])).values()].toSorted((a, b) => b.id - a.id);
}
