import { checkCommentBody } from './comments.ts';
import { pullOf } from './lookup.ts';
import {
  sameName,
  timestamp,
  type Actor,
  type Pull,
  type RepositoryState,
  type Review,
  type ReviewEvent,
} from './records.ts';
import { found, Refusal } from './refusal.ts';
import { actorOf, nextId } from './site.ts';
import type { Store } from './store.ts';

const STATE_AFTER = { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' } as const;

export interface NewReview {
  /** Without one the review is a pending draft. */
  readonly event?: ReviewEvent;
  readonly body?: string;
  readonly comments?: readonly { readonly path: string; readonly line: number; readonly body: string }[];
}

export function addReview(store: Store, by: Actor, number: number, fields: NewReview): Review {
  const { event, body = '', comments = [] } = fields;
  const pull = pullOf(store.state, number);
  const author = actorOf(store.site, by);
  refuseOwnVerdict(pull, author, event);
  if (body.trim() !== '') checkCommentBody(body);
  for (const comment of comments) checkCommentBody(comment.body);
  if (!event && reviewsSeenBy(store.state, author).some((old) => old.number === number && old.state === 'PENDING')) {
    throw refusal('User can only have one pending review per pull request');
  }

  const now = timestamp();
  const review: Review = {
    id: nextId(store.site, 'review'),
    number,
    body,
    author,
    state: 'PENDING',
    commit: pull.headSha,
    submittedAt: null,
    comments: comments.map((comment) => ({
      ...comment,
      id: nextId(store.site, 'reviewComment'),
      number,
      author,
      diffHunk: hunkEndingAt(store.git.diff(pull.baseSha, pull.headSha, comment.path), comment.line),
      createdAt: now,
      updatedAt: now,
    })),
  };
  store.willChange();
  store.state.reviews.push(review);
  return event ? submitReview(store, number, review.id, event) : review;
}

/** The draft's ids and its comments' timestamps stay, so the comments turn up in the past. */
export function submitReview(store: Store, number: number, id: number, event: ReviewEvent, body?: string): Review {
  const pull = pullOf(store.state, number);
  const review = found(store.state.reviews.find((candidate) => candidate.id === id && candidate.number === number));
  if (review.state !== 'PENDING') throw refusal('The review is already submitted');
  refuseOwnVerdict(pull, review.author, event);
  if (body?.trim()) checkCommentBody(body);
  store.willChange();
  pull.updatedAt = timestamp();
  return Object.assign(review, { state: STATE_AFTER[event], submittedAt: pull.updatedAt, body: body ?? review.body });
}

/** Rewrites a review's summary, or one of its inline comments. */
export function editReview(store: Store, id: number, body: string, commentId?: number): void {
  const review = found(store.state.reviews.find((candidate) => candidate.id === id));
  const comment = commentId && found(review.comments.find((candidate) => candidate.id === commentId));
  checkCommentBody(body);
  store.willChange();
  if (comment) Object.assign(comment, { body, updatedAt: timestamp() });
  else Object.assign(review, { body });
}

export function reviewsSeenBy(state: RepositoryState, viewer: Actor): Review[] {
  return state.reviews.filter((review) => review.state !== 'PENDING' || sameName(review.author, viewer));
}

/** Only each reviewer's latest verdict counts, and a standing request for changes blocks. */
export function lacksReviews(state: RepositoryState, number: number): boolean {
  const { requiredReviews } = state.settings;
  if (requiredReviews === 0) return false;
  const given = state.reviews
    .filter((review) => review.number === number && review.state !== 'PENDING' && review.state !== 'COMMENTED')
    .toSorted((a, b) => String(a.submittedAt).localeCompare(String(b.submittedAt)));
  const verdicts = [...new Map(given.map((review) => [review.author, review.state])).values()];
  return verdicts.includes('CHANGES_REQUESTED') || verdicts.length < requiredReviews;
}

function refuseOwnVerdict(pull: Pull, reviewer: Actor, event: ReviewEvent | undefined): void {
  if (!event || event === 'COMMENT' || !sameName(pull.author, reviewer)) return;
  const verb = event === 'APPROVE' ? 'approve' : 'request changes on';
  throw refusal(`Can not ${verb} your own pull request`);
}

function refusal(cause: string): Refusal {
  return new Refusal(422, 'Unprocessable Entity', cause);
}

/** GitHub's `diff_hunk` stops at the line commented on. A line outside the diff gets a bare header. */
function hunkEndingAt(diff: string, line: number): string {
  for (const hunk of diff.split(/^(?=@@ )/m).slice(1)) {
    const rows = hunk.split('\n');
    let next = Number(/\+(\d+)/.exec(hunk)?.[1]);
    const end = rows.findIndex((row) => /^[ +]/.test(row) && next++ === line);
    if (end > 0) return rows.slice(0, end + 1).join('\n');
  }
  return `@@ -${line},0 +${line},0 @@`;
}
