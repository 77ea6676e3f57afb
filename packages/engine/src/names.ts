import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { RepositorySetup } from './repository.ts';
import type { EngineState } from './state.ts';

/** The slug as one path segment. */
function segmentOf(slug: string): string {
  return slug
    .replace('/', '__')
    .replaceAll(/[^\w.-]/g, '_')
    .replace(/^\./, '_.');
}

/** Git forbids some dots in refs. Where one had to go, a hash keeps two slugs from sharing a name. */
function refSegmentOf(slug: string): string {
  const segment = segmentOf(slug);
  const legal = segment.replaceAll(/\.{2,}|\.$/g, '_').replace(/\.lock$/, '_lock');
  return legal === segment ? segment : `${legal}__h${createHash('sha1').update(slug).digest('hex').slice(0, 16)}`;
}

/** The names that an issue's branch can have: today's, and the one from before repositories were told apart. */
export function branchNames(slug: string, issue: number | '*'): [string, string] {
  return [`orchestrator/${refSegmentOf(slug)}/issue-${issue}`, `orchestrator/issue-${issue}`];
}

export function branchOf(slug: string, issue: number, state: EngineState): string {
  return state.branch ?? branchNames(slug, issue)[state.pr_number ? 1 : 0];
}

export function worktreePath(repo: RepositorySetup, kind: 'issue' | 'decompose', issue: number): string {
  return join(repo.worktreesDirectory, segmentOf(repo.slug), `${kind}-${issue}`);
}

/** This host's copy of a ref of ours. Several repositories may share one clone. */
export function localRefOf(slug: string, ref: string): string {
  return ref.replace(/^refs\/orchestrator\/[^/]+/, (kind) => `${kind}-local/${refSegmentOf(slug)}`);
}
