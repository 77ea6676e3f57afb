import { existsSync } from 'node:fs';
import { failedWith, sameName, type IssueRecord } from '@org/github';
import { Connections } from '../connect.ts';
import type { Repository, RepositorySetup } from '../repository.ts';
import { PICKUP_BACKLOG_LIMIT } from '../settings.ts';
import { bareSpelling, isHeld } from '../snapshot/labels.ts';
import { readState } from '../state-comment.ts';
import { markingsOf, wouldBeTakenUp } from './listed.ts';
import { isVouchedFor } from './outsiders.ts';

const MAX_LISTED = 50;

export interface Outlook {
  /** The open issues and pull requests that work would begin on. */
  readonly starting: readonly IssueRecord[];
  /** Why a start would be refused, if it would be. */
  readonly refusal?: string;
}

/** Throws, before anything is written, if a first start would set to work on more than its operator may expect. */
export async function checkFirstStart(repo: Repository, labels: readonly string[]): Promise<void> {
  const refusal = isFirstStart(repo, labels) && refusalOf(repo, await startingIn(repo));
  if (refusal) throw new Error(refusal);
}

/** What a start would pick up. It writes nothing. */
export async function wouldStart(setup: RepositorySetup): Promise<Outlook> {
  const repo = await new Connections([setup]).connect(setup);
  const [starting, labels] = await Promise.all([startingIn(repo), repo.github.labels()]);
  return { starting, refusal: isFirstStart(repo, labels) ? refusalOf(repo, starting) : undefined };
}

function isFirstStart(repo: Repository, labels: readonly string[]): boolean {
  const ours = repo.registry.labels().filter(({ name }) => bareSpelling(name));
  // One or two of our labels may have been made by hand.
  const present = ours.filter(({ name }) => labels.some((label) => sameName(label, name)));
  return !existsSync(repo.hostDirectory) && present.length * 2 <= ours.length;
}

async function startingIn(repo: Repository): Promise<IssueRecord[]> {
  const starting: IssueRecord[] = [];
  for (const record of await repo.github.issues({ state: 'open' })) {
    const label = conversationOf(repo, record);
    const isCandidate = label
      ? await isVouchedFor(repo, record, label)
      : wouldBeTakenUp(repo, record) || markingsOf(repo, record).length > 0;
    if (isCandidate && !(await hasState(repo, record))) starting.push(record);
  }
  return starting;
}

async function hasState(repo: Repository, { isPull, commentCount, number }: IssueRecord): Promise<boolean> {
  if (isPull || commentCount === 0) return false;
  try {
    return (await readState(repo, number)).id !== undefined;
  } catch (error) {
    // Its own pass says so, and holds up no other.
    if (failedWith(error, 'too_large')) return false;
    throw error;
  }
}

function conversationOf({ registry }: Repository, record: IssueRecord): string | undefined {
  if (record.isPull || isHeld(record)) return undefined;
  return record.labels.find((label) => registry.stageOf(label)?.traits.converses);
}

function refusalOf(repo: Repository, starting: readonly IssueRecord[]): string | undefined {
  const limit = repo.settings.get(PICKUP_BACKLOG_LIMIT);
  if (starting.length <= limit) return undefined;
  const shown = starting
    .slice(0, MAX_LISTED)
    .map(({ number, title }) => `#${number} ${JSON.stringify(title.slice(0, 60))}`);
  // `PICKUP_LABEL` has no say over pull requests and conversations.
  const canPick = starting.filter((record) => record.isPull || conversationOf(repo, record)).length <= limit;
  return (
    `This is the first start here, and work would begin on ${starting.length} items at once, so nothing was written: ` +
    `${shown.join(', ')}${starting.length > MAX_LISTED ? ' and more' : ''}. To go on, label those that should wait "backlog", ` +
    `${canPick ? 'or set PICKUP_LABEL and give that label to the issues to start, ' : ''}or set PICKUP_BACKLOG_LIMIT=${starting.length}.`
  );
}
