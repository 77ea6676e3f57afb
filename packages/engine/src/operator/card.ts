import type { Card } from '@org/telemetry';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { observe } from './events.ts';
import { waysOut } from '../parks.ts';
import { isAllowed, isSelf, type Repository } from '../repository.ts';
import { isHeld } from '../snapshot/labels.ts';
import { parkNamed } from '../snapshot/snapshot.ts';
import { parkOf } from '../state.ts';

export type Activity = Pick<Card, 'status' | 'why' | 'running'>;

/** The issue as operators see it. What its labels and state say outranks what the pass was doing. */
export function cardOf(claimed: ClaimedIssue, activity: Activity): Card {
  const { repo, number, reading, state } = claimed;
  const { record, stage } = reading;
  const reason = activity.running ? undefined : parkOf(state);
  const park = reason === undefined ? undefined : parkNamed(repo, reason);
  const overruling: (Activity | false | undefined)[] = [
    (!record.open || stage.traits.terminal) && { status: 'ended', why: 'it has ended' },
    isHeld(record) && { status: 'held', why: 'it is paused or in the backlog' },
    claimed.damage && { status: 'needs_you', why: `its state cannot be read: ${claimed.damage.problem}` },
    park && { status: park.quiet ? 'waiting' : 'needs_you', why: `it is parked as ${park.reason}` },
  ];
  const { status, why } = overruling.find(Boolean) || activity;
  return {
    repo: repo.slug,
    issue: number,
    title: repo.redact(record.title),
    stage: stage.name,
    status,
    why: repo.redact(why),
    park: park && { reason: park.reason, summary: park.summary ?? '', waysOut: waysOut(repo, park) },
    pull: state.pr_number,
    running: activity.running,
    host: state.work_host ?? repo.host,
    runs: state.issue_agent_runs ?? 0,
    costUsd: state.issue_total_cost_usd ?? 0,
    assumedUsd: state.issue_unpriced_usd || undefined,
    ignored: ignoredPeople(claimed),
  };
}

export function show(claimed: ClaimedIssue, activity: Activity): void {
  const { repo, number, reading } = claimed;
  const isOurs =
    !reading.record.isPull && (reading.stage.label !== null || claimed.hasState || activity.status === 'needs_you');
  if (isOurs) observe(repo, (observer) => observer.show(cardOf(claimed, activity)));
  else hide(repo, number);
}

export function hide(repo: Repository, issue: number): void {
  observe(repo, (observer) => observer.drop(repo.slug, issue));
}

function ignoredPeople({ repo, reading: { comments, pull } }: ClaimedIssue): string[] {
  const authors = [comments, pull?.comments ?? [], pull?.reviews ?? [], pull?.inline ?? []].flatMap((posts) =>
    posts.map(({ author }) => author),
  );
  const ignored = authors.filter((author) => !author.bot && !isAllowed(repo, author) && !isSelf(repo, author));
  return [...new Set(ignored.map(({ login }) => login))];
}
