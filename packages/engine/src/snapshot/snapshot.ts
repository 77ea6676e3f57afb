import { hostname } from 'node:os';
import { applyChanges, type Change } from '@org/pinned-state';
import type { Issue, NamedPark, Resumption } from '@org/registry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { isSelf, isTrusted, type Repository } from '../repository.ts';
import { ALLOWED_ISSUE_AUTHORS, HITL_HANDLE } from '../settings.ts';
import { typed, type EngineState } from '../state.ts';
import { readInbox, type FullInbox } from './inbox.ts';

/** What plugins see, and the parts that only the engine reads. */
export type Snapshot = Issue<EngineState> & { readonly inbox: FullInbox };

/** Stands in for a park that no loaded plugin declares. */
const UNNAMED_PARK = { endsOn: 'reply', replyTo: 'developer' } as const;

/** The issue as it would be with `assumed` applied, which lets a decision count on changes that ride with it. */
export function snapshotOf(claimed: ClaimedIssue, assumed: readonly Change[] = [], resumed?: Resumption): Snapshot {
  const { repo, reading } = claimed;
  const { record, stage, pull } = reading;
  const state = typed(applyChanges(claimed.rawState, assumed));
  const snapshot: Snapshot = {
    repo: { slug: repo.slug, baseBranch: repo.baseBranch },
    number: record.number,
    title: record.title,
    body: record.body,
    open: record.open,
    author: { ...record.author, trusted: isTrusted(repo, record.author) },
    labels: record.labels,
    stage: { name: stage.name, traits: stage.traits },
    state,
    host: hostname(),
    branch: claimed.branch,
    worktree: claimed.worktree.directory,
    pull: pull && {
      ...pull.record,
      reviews: pull.reviews.filter(({ author, submittedAt }) => submittedAt && isTrusted(repo, author)),
      ownComments: pull.comments.filter(({ author }) => isSelf(repo, author)),
    },
    inbox: readInbox(repo, reading, state),
    park: resumed ? undefined : standingPark(repo, state),
    resumed,
    git: claimed.git,
    mentions: mentionsOf(repo),
    now: repo.github.client.serverNow(),
    setting: (wanted) => repo.settings.get(wanted),
    async check(point) {
      for (const check of repo.registry.checks.filter(({ on }) => on === point)) {
        const decision = await check.decide(snapshot);
        if (decision) return decision;
      }
      return undefined;
    },
  };
  return snapshot;
}

export function mentionsOf({ settings }: Repository): string {
  return (settings.get(HITL_HANDLE) ?? settings.get(ALLOWED_ISSUE_AUTHORS)).map((login) => `@${login}`).join(' ');
}

function standingPark({ registry }: Repository, state: EngineState): NamedPark | undefined {
  const reason = state.park_reason ?? 'awaiting_reply';
  return state.awaiting_human ? { ...(registry.parks.get(reason) ?? UNNAMED_PARK), reason } : undefined;
}
