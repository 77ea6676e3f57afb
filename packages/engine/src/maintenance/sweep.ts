import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { refOf } from '@org/git';
import type { Sweep } from '@org/registry';
import { tryClaim } from '@org/scheduler';
import { messageOf } from '@org/telemetry';
import { ClaimedIssue } from '../claimed-issue.ts';
import { emit } from '../operator/events.ts';
import { scratchOf } from '../jobs/workspace.ts';
import { branchNames, worktreePath } from '../names.ts';
import type { Repository } from '../repository.ts';
import { workflowLabels } from '../snapshot/labels.ts';
import { discard } from './discard.ts';

export interface Swept {
  readonly repo: string;
  readonly issue: number;
  readonly outcome: 'cleaned' | 'retained' | 'failed';
  readonly reason: string;
}

export interface SweepOptions {
  readonly dryRun: boolean;
  /** Aborts on shutdown, or when the sweep's time is up. */
  readonly signal: AbortSignal;
}

/** Decides each issue that has a checkout or a branch left, one at a time. It never writes to an issue. */
export async function* sweepRepository(repo: Repository, sweep: Sweep, options: SweepOptions): AsyncGenerator<Swept> {
  for (const issue of await issuesWithLeftovers(repo)) {
    if (options.signal.aborted) return;
    const claimed = new ClaimedIssue(repo, issue, options.signal);
    const result = await sweepIssue(claimed, sweep, options.dryRun);
    if (!options.dryRun) emit(repo, issue, { event: 'terminal_artifact_cleanup', ...result, branch: claimed.branch });
    yield { repo: repo.slug, issue, ...result };
  }
}

async function sweepIssue(
  claimed: ClaimedIssue,
  sweep: Sweep,
  dryRun: boolean,
): Promise<Pick<Swept, 'outcome' | 'reason'>> {
  const claim = tryClaim(join(claimed.repo.hostDirectory, 'claims'), `issue-${claimed.number}`);
  try {
    const reason = claim ? await keepOrDiscard(claimed, sweep, dryRun) : 'in_use';
    if (reason === undefined) return { outcome: 'cleaned', reason: 'accounted_for' };
    return { outcome: reason === 'remote_refused' ? 'failed' : 'retained', reason };
  } catch (error) {
    claimed.log.channel('worktree_lifecycle').warn(`Cleanup keeps everything. ${messageOf(error)}`);
    return { outcome: 'retained', reason: 'unreadable' };
  } finally {
    claim?.release();
  }
}

async function keepOrDiscard(claimed: ClaimedIssue, sweep: Sweep, dryRun: boolean): Promise<string | undefined> {
  await claimed.read();
  const { repo, reading, worktree } = claimed;
  const { record } = reading;
  const pulls = record.open ? [] : await repo.github.pullsFrom(claimed.branch);
  const touched = Math.max(...[worktree, scratchOf(claimed)].map((checkout) => checkout.lastTouched()));
  const objection = sweep.objection({
    open: record.open,
    stages: workflowLabels(repo.registry, record).map((label) => ({
      terminal: repo.registry.stageOf(label)?.traits.terminal === true,
    })),
    hasReadableState: claimed.hasState && !claimed.damage,
    hasOpenPull: pulls.some((pull) => pull.open),
    quietSeconds: Math.max(0, (Date.now() - touched) / 1000),
    setting: (wanted) => repo.settings.get(wanted),
  });
  return (
    objection ??
    discard(
      claimed,
      pulls.map((pull) => pull.reportedHead),
      dryRun,
    )
  );
}

async function issuesWithLeftovers(repo: Repository): Promise<number[]> {
  const { clone, slug } = repo;
  const patterns = branchNames(slug, '*');
  const folder = dirname(worktreePath(repo, 'issue', 0));
  const names = [
    ...(existsSync(folder) ? readdirSync(folder) : []),
    ...(await clone.git.text(['for-each-ref', '--format=%(refname)', ...patterns.map(refOf)])).split('\n'),
    ...(await clone.remote.heads(patterns)).keys(),
  ];
  const numbers = names.flatMap((name) => /(?:^|\/)(?:issue|decompose)-([1-9]\d*)$/.exec(name)?.[1] ?? []).map(Number);
  return [...new Set(numbers)].toSorted((a, b) => a - b);
}
