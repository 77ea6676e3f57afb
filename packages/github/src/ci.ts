import * as v from 'valibot';
import { failedWith } from './errors.ts';
import type { GitHubRepository } from './repository.ts';

/** The newest run of one check, or the newest status of one context. */
export interface CheckResult {
  readonly name: string;
  /** A run that was cancelled, or waits for somebody's permission, has no result yet and so is `pending`. */
  readonly state: 'passed' | 'failed' | 'pending';
  /** What the check says of itself. */
  readonly summary: string;
  readonly url?: string;
  /** Set for an Actions job, which has a log. */
  readonly jobId?: number;
  /** Tells Actions jobs of one name apart. It may be missing unless a check has failed, or two share a name. */
  readonly workflow?: number;
}

const STATES: Readonly<Record<string, CheckResult['state']>> = {
  success: 'passed',
  neutral: 'passed',
  skipped: 'passed',
  failure: 'failed',
  error: 'failed',
  timed_out: 'failed',
  startup_failure: 'failed',
};

const text = v.nullish(v.string(), '');
const progress = { id: v.number(), name: text, conclusion: text, html_url: text };

const checkRun = v.object({
  ...progress,
  check_suite: v.nullish(v.object({ id: v.number() })),
  app: v.nullish(v.object({ slug: text })),
  output: v.nullish(v.object({ title: text, summary: text })),
});
const status = v.object({
  id: v.number(),
  context: v.string(),
  state: v.string(),
  description: text,
  target_url: text,
});
const workflowRun = v.object({ ...progress, workflow_id: v.number(), check_suite_id: v.optional(v.number()) });
const job = v.object(progress);

/** A commit's checks and statuses, or `forbidden` if the token may not read them. Any other failure throws. */
export async function checksOf(repo: GitHubRepository, sha: string): Promise<CheckResult[] | 'forbidden'> {
  const [runs, statuses] = await Promise.all([
    // Fine-grained tokens cannot read check runs, but can read the Actions runs behind most of them.
    ifAllowed(checkRuns(repo, sha)).then(async (found) => found ?? (await ifAllowed(actionsJobs(repo, sha)))),
    ifAllowed(commitStatuses(repo, sha)),
  ]);
  return runs && statuses ? [...runs, ...statuses] : 'forbidden';
}

/** The end of a job's log, or nothing if it has expired or may not be read. */
export function logTailOf(repo: GitHubRepository, jobId: number): Promise<string | undefined> {
  return ifAllowed(repo.client.downloadTail(`${repo.path}/actions/jobs/${jobId}/logs`));
}

async function checkRuns(repo: GitHubRepository, sha: string): Promise<CheckResult[]> {
  const runs = await repo.client.list(`${repo.path}/commits/${sha}/check-runs`, checkRun, { key: 'check_runs' });
  // Two runs of one name may be a job and its rerun, or the jobs of two workflows. Only Actions can say which.
  const isAmbiguous = new Set(runs.map(({ name }) => name)).size < runs.length;
  // A failure is compared with its namesake on another commit, so the same goes for that.
  const hasFailure = runs.some((run) => resultOf(run).state === 'failed');
  const workflows = ((isAmbiguous || hasFailure) && (await ifAllowed(workflowRuns(repo, sha)))) || [];
  const workflowOf = (suite = 0): number | undefined =>
    workflows.find((run) => run.check_suite_id === suite)?.workflow_id;
  return newest(runs, (run) => `${run.app?.slug}/${workflowOf(run.check_suite?.id)}/${run.name}`).map(
    ({ app, output, ...run }) => ({
      ...resultOf(run),
      summary: [output?.title, output?.summary].filter(Boolean).join('\n'),
      jobId: app?.slug === 'github-actions' ? run.id : undefined,
      workflow: workflowOf(run.check_suite?.id),
    }),
  );
}

function workflowRuns({ client, path }: GitHubRepository, sha: string): Promise<v.InferOutput<typeof workflowRun>[]> {
  return client.list(`${path}/actions/runs?head_sha=${sha}`, workflowRun, { key: 'workflow_runs' });
}

async function actionsJobs(repo: GitHubRepository, sha: string): Promise<CheckResult[]> {
  const { client, path } = repo;
  const runs = await workflowRuns(repo, sha);
  const results = newest(runs, (run) => run.workflow_id).map(async (run) => {
    const jobs = await client.list(`${path}/actions/runs/${run.id}/jobs`, job, { key: 'jobs' });
    const each = newest(jobs, ({ name }) => name).map((one) => ({ ...resultOf(one), jobId: one.id }));
    const whole = resultOf(run);
    // A run can be waiting for jobs that do not exist yet, or fail before it has any.
    const isCovered = whole.state === 'passed' || each.some(({ state }) => state === whole.state);
    return (isCovered ? each : [...each, whole]).map((result) => ({ ...result, workflow: run.workflow_id }));
  });
  return (await Promise.all(results)).flat();
}

async function commitStatuses({ client, path }: GitHubRepository, sha: string): Promise<CheckResult[]> {
  const statuses = await client.list(`${path}/commits/${sha}/status`, status, { key: 'statuses' });
  return newest(statuses, ({ context }) => context).map((one) => ({
    name: one.context,
    state: STATES[one.state] ?? 'pending',
    summary: one.description,
    url: one.target_url || undefined,
  }));
}

function resultOf({ name, conclusion, html_url: url }: v.InferOutput<typeof job>): CheckResult {
  return { name, state: STATES[conclusion] ?? 'pending', summary: '', url: url || undefined };
}

function newest<T extends { id: number }>(rows: readonly T[], keyOf: (row: T) => unknown): T[] {
  return [...new Map(rows.toSorted((a, b) => a.id - b.id).map((row) => [keyOf(row), row])).values()];
}

async function ifAllowed<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (failedWith(error, 'gone') || (failedWith(error, 'refused') && error.status === 403)) return undefined;
    throw error;
  }
}
