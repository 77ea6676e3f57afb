import { existsSync } from 'node:fs';
import { sameName, type IssueRecord } from '@org/github';
import { isLeftByPredecessor } from '../moving-over/labels.ts';
import type { Repository } from '../repository.ts';
import { PICKUP_BACKLOG_LIMIT } from '../settings.ts';
import { bareSpelling } from '../snapshot/labels.ts';
import { markingsOf, wouldBeTakenUp } from './listed.ts';

const MAX_LISTED = 50;

/** Throws, before anything is written, if a first start would set to work on more than its operator may expect. */
export async function checkFirstStart(repo: Repository, labels: readonly string[]): Promise<void> {
  const ours = repo.registry.labels().filter(({ name }) => bareSpelling(name));
  // One or two of our labels may have been made by hand.
  const present = ours.filter(({ name }) => labels.some((label) => sameName(label, name)));
  if (existsSync(repo.hostDirectory) || present.length * 2 > ours.length) return;

  const limit = repo.settings.get(PICKUP_BACKLOG_LIMIT);
  const open = await repo.github.issues({ state: 'open' });
  const candidates = open.filter((record) => wouldBeTakenUp(repo, record) || markingsOf(repo, record).length > 0);
  if (candidates.length <= limit) return;
  const starting: IssueRecord[] = [];
  for (const record of candidates) if (!(await isLeftByPredecessor(repo, record))) starting.push(record);
  if (starting.length <= limit) return;

  const shown = starting
    .slice(0, MAX_LISTED)
    .map(({ number, title }) => `#${number} ${JSON.stringify(title.slice(0, 60))}`);
  // Pull requests are marked whatever their labels.
  const canPick = starting.filter(({ isPull }) => isPull).length <= limit;
  throw new Error(
    `This is the first start here, and work would begin on ${starting.length} items at once, so nothing was written: ` +
      `${shown.join(', ')}${starting.length > MAX_LISTED ? ' and more' : ''}. To go on, label those that should wait "backlog", ` +
      `${canPick ? 'or set PICKUP_LABEL and give that label to the issues to start, ' : ''}or set PICKUP_BACKLOG_LIMIT=${starting.length}.`,
  );
}
