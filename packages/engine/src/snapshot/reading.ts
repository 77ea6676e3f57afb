import { sameName, type Comment, type InlineComment, type IssueRecord, type Pull, type Review } from '@org/github';
import type { PlacedStage } from '@org/registry';
import { NotYet } from '../not-yet.ts';
import { isSelf, type Repository } from '../repository.ts';
import { GITHUB_SETTLE_SECONDS } from '../settings.ts';
import { readThread } from '../state-comment.ts';
import { lastEventOf, stageAmong, workflowLabels } from './labels.ts';
import type { Expected } from './own-writes.ts';

export interface Standing {
  readonly record: IssueRecord;
  readonly stage: PlacedStage;
}

export interface PullReading {
  readonly record: Pull;
  readonly comments: readonly Comment[];
  readonly reviews: readonly Review[];
  readonly inline: readonly InlineComment[];
}

/** What GitHub said of an issue, with our own writes since then laid over it. */
export interface Reading extends Standing {
  readonly comments: readonly Comment[];
  readonly pull?: PullReading;
}

/** The issue and the stage that its labels put it in. */
export async function readStanding(repo: Repository, number: number, { label }: Expected): Promise<Standing> {
  const record = await repo.github.issue(number);
  const labels = workflowLabels(repo.registry, record);
  // The server's clock is known to within a second or two.
  const lacksOurs = label && record.updatedAt <= label.at + 2000 && !labels.some((name) => sameName(name, label.name));
  const events = lacksOurs || labels.length > 1 ? await repo.github.events(number) : [];
  if (lacksOurs) {
    const last = lastEventOf(label.name, events);
    const removedByHand = last?.event === 'unlabeled' && !isSelf(repo, last.actor);
    if (!removedByHand) throw new NotYet(`the label ${label.name} does not show yet`);
  }
  return { record, stage: stageAmong(repo.registry, labels, events) };
}

/** Of an ended pull request only the conversation counts, for a plan that may have posted there. */
export async function readPull(repo: Repository, number: number): Promise<PullReading> {
  const { github } = repo;
  const [record, comments, reviews] = await Promise.all([
    github.pull(number),
    readThread(repo, number),
    github.reviews(number),
  ]);
  if (!record.open) return { record, comments, reviews: [], inline: [] };
  // Every inline comment belongs to a review, and they are read after it, so that one which is seen comes whole.
  return { record, comments, reviews, inline: reviews.length > 0 ? await github.inlineComments(number) : [] };
}

/** A merge closes the issue, and the two reads can show that in either order. */
export function assertCloseSettled(repo: Repository, { record, pull }: Reading): void {
  if (record.open || !pull?.record.open) return;
  const settleMs = repo.settings.get(GITHUB_SETTLE_SECONDS) * 1000;
  const left = Math.min((record.closedAt ?? 0) + settleMs - repo.github.client.serverNow(), settleMs);
  if (left > 0) throw new NotYet('the issue was just closed, perhaps by a merge', Date.now() + left);
}
