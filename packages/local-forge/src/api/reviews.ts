import * as v from 'valibot';
import { pullOf } from '../model/lookup.ts';
import type { Review, ReviewComment } from '../model/records.ts';
import { found } from '../model/refusal.ts';
import { addReview, reviewsSeenBy, submitReview } from '../model/reviews.ts';
import { authoredView } from './comments.ts';
import { association, fill, hrefs, identity } from './fields.ts';
import { paged, sorted, updatedSince } from './listing.ts';
import { bodyOf, repositoryRoute, type Reply, type RepositoryCall, type Route } from './route.ts';
import { userView } from './users.ts';

const event = v.picklist(['APPROVE', 'REQUEST_CHANGES', 'COMMENT']);
const inline = v.object({ path: v.string(), line: v.pipe(v.number(), v.integer(), v.minValue(1)), body: v.string() });
const submission = v.object({ event, body: v.optional(v.string()) });
const newReview = v.partial(v.object({ event, body: v.string(), comments: v.array(inline) }));

export const reviewRoutes: readonly Route[] = [
  repositoryRoute('GET', '/pulls/{pull_number}/reviews', (call) =>
    paged(call, reviewsOfPull(call), (review) => reviewView(call, review)),
  ),

  repositoryRoute('POST', '/pulls/{pull_number}/reviews', (call) => ({
    body: reviewView(call, addReview(call.store, call.login, call.number, bodyOf(call, newReview))),
  })),

  repositoryRoute('POST', '/pulls/{pull_number}/reviews/{review_id}/events', (call) => {
    const { id } = found(reviewsOfPull(call).find((review) => review.id === Number(call.params['review_id'])));
    const fields = bodyOf(call, submission);
    return { body: reviewView(call, submitReview(call.store, call.number, id, fields.event, fields.body)) };
  }),

  repositoryRoute('GET', '/pulls/{pull_number}/comments', (call) => commentsOf(call, reviewsOfPull(call))),

  repositoryRoute('GET', '/pulls/comments', (call) => commentsOf(call, reviewsSeenBy(call.state, call.login))),
];

function reviewsOfPull({ state, number, login }: RepositoryCall): Review[] {
  pullOf(state, number);
  return reviewsSeenBy(state, login).filter((review) => review.number === number);
}

function commentsOf(call: RepositoryCall, reviews: readonly Review[]): Reply {
  const rows = reviews.flatMap((review) => review.comments.map((comment) => ({ ...comment, review })));
  return paged(call, sorted(call, updatedSince(call, rows), 'asc'), (row) => commentView(call, row, row.review));
}

function reviewView(call: RepositoryCall, review: Review): object {
  const html = `${call.html}/pull/${review.number}#pullrequestreview-${review.id}`;
  const pull = `${call.api}/pulls/${review.number}`;
  return {
    ...identity('PRR', review.id),
    user: userView(call, review.author),
    author_association: association(review.author),
    body: review.body,
    state: review.state,
    commit_id: review.commit,
    submitted_at: review.submittedAt ?? undefined,
    html_url: html,
    pull_request_url: pull,
    _links: hrefs({ html, pull_request: pull }),
  };
}

function commentView(call: RepositoryCall, comment: ReviewComment, review: Review): object {
  const self = `${call.api}/pulls/comments/${comment.id}`;
  const html = `${call.html}/pull/${comment.number}#discussion_r${comment.id}`;
  const pull = `${call.api}/pulls/${comment.number}`;
  return {
    ...identity('PRRC', comment.id),
    ...authoredView(call, comment),
    pull_request_review_id: review.id,
    path: comment.path,
    diff_hunk: comment.diffHunk,
    side: 'RIGHT',
    ...fill('line original_line', comment.line),
    ...fill('commit_id original_commit_id', review.commit),
    url: self,
    html_url: html,
    pull_request_url: pull,
    _links: hrefs({ self, html, pull_request: pull }),
  };
}
