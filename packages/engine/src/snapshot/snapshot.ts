import { checksOf, logTailOf } from '@org/github';
import { applyChanges, type Change } from '@org/pinned-state';
import { pass, type CheckPoint, type Issue, type NamedPark, type Pass, type Resumption } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import type { HostLedger } from '../jobs/host-ledger.ts';
import { isAllowed, isSelf, isTrusted, type Repository } from '../repository.ts';
import { ALLOWED_ISSUE_AUTHORS, HITL_HANDLE } from '../settings.ts';
import { parkOf, typed, type EngineState } from '../state.ts';
import { readInbox, type FullInbox } from './inbox.ts';

/** What plugins see, and the parts that only the engine reads. */
export type Snapshot = Issue<EngineState> & { readonly inbox: FullInbox; readonly ledger: HostLedger };

/** Stands in for a park that no loaded plugin declares. */
const UNNAMED_PARK = { endsOn: 'reply', replyTo: 'developer' } as const;

/** The issue as it would be with `assumed` applied, which lets a decision count on changes that ride with it. */
export function snapshotOf(claimed: ClaimedIssue, assumed: readonly Change[] = [], retrying?: Resumption): Snapshot {
  const { repo, reading } = claimed;
  const { record, stage, pull } = reading;
  const state = typed(applyChanges(claimed.rawState, assumed));
  const { resuming } = state;
  const parked = parkOf(state);
  const snapshot: Snapshot = {
    repo: { slug: repo.slug, baseBranch: repo.baseBranch },
    siblings: repo.siblings(),
    number: record.number,
    title: record.title,
    body: record.body,
    open: record.open,
    author: { ...record.author, trusted: isAllowed(repo, record.author), self: isSelf(repo, record.author) },
    labels: record.labels,
    stage: { name: stage.name, traits: stage.traits },
    state,
    host: repo.host,
    branch: claimed.branch,
    worktree: claimed.worktree.directory,
    pull: pull && {
      ...pull.record,
      byTrusted: isSelf(repo, pull.record.author) || isTrusted(repo, pull.record.author),
      reviews: pull.reviews.filter(({ author, submittedAt }) => submittedAt && isTrusted(repo, author)),
      ownComments: pull.comments.filter(({ author }) => isSelf(repo, author)),
    },
    inbox: readInbox(repo, reading, state),
    park: parked === undefined || retrying ? undefined : parkNamed(repo, parked),
    resumed:
      retrying ??
      (resuming?.stage === stage.name ? { park: parkNamed(repo, resuming.reason), by: resuming.by } : undefined),
    git: claimed.git,
    ci: {
      checks: (sha) => checksOf(repo.github, sha),
      logTail: async ({ jobId }) =>
        jobId === undefined ? undefined : repo.redact((await logTailOf(repo.github, jobId)) ?? ''),
    },
    ledger: repo.ledger,
    mentions: mentionsOf(repo),
    now: repo.github.client.serverNow(),
    setting: (wanted) => repo.settings.get(wanted),
    relative: (number) => claimed.relatives.get(number),
    closings: async () => (await repo.github.events(record.number)).filter(({ event }) => event === 'closed').length,
    check: (point) => askChecks(repo, snapshot, point),
  };
  claims.set(snapshot, claimed);
  return snapshot;
}

/** Kept apart from the snapshot, which must give a plugin no way to write. */
const claims = new WeakMap<Issue, ClaimedIssue>();

export function claimBehind(issue: Issue): ClaimedIssue {
  const claimed = claims.get(issue);
  if (!claimed) throw new Error('Only the engine makes snapshots.');
  return claimed;
}

export function mentionsOf({ settings }: Repository): string {
  return (settings.get(HITL_HANDLE) ?? settings.get(ALLOWED_ISSUE_AUTHORS)).map((login) => `@${login}`).join(' ');
}

export function parkNamed({ registry }: Repository, reason: string): NamedPark {
  return { ...(registry.parks.get(reason) ?? UNNAMED_PARK), reason };
}

async function askChecks({ registry }: Repository, issue: Issue, point: CheckPoint): ReturnType<Issue['check']> {
  const passes: Pass[] = [];
  for (const check of registry.checks.filter(({ on }) => on === point)) {
    const answer = (await check.decide(issue)) ?? pass();
    if (answer.kind !== 'pass') return answer;
    passes.push(answer);
  }
  return pass({
    notes: passes.flatMap(({ notes }) => notes),
    changes: passes.flatMap(({ changes }) => changes),
    events: passes.flatMap(({ events }) => events),
  });
}
