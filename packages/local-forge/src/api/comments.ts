import * as v from 'valibot';
import { addComment, deleteComment, editComment } from '../model/comments.ts';
import { commentOf, itemOf, rowsOn } from '../model/lookup.ts';
import type { Comment } from '../model/records.ts';
import { association, identity } from './fields.ts';
import { pageOf } from './issues.ts';
import { paged, sorted, updatedSince } from './listing.ts';
import { bodyOf, repositoryRoute, type Reply, type RepositoryCall, type Route } from './route.ts';
import { userView } from './users.ts';

const text = v.object({ body: v.string() });

export const commentRoutes: readonly Route[] = [
  repositoryRoute('GET', '/issues/comments', (call) =>
    paged(call, sorted(call, updatedSince(call, call.state.comments), 'asc'), (row) => commentView(call, row)),
  ),

  repositoryRoute('GET', '/issues/{issue_number}/comments', (call) => {
    const comments = updatedSince(call, rowsOn(call.state, call.number, call.state.comments));
    return paged(call, comments, (row) => commentView(call, row));
  }),

  repositoryRoute('POST', '/issues/{issue_number}/comments', (call) =>
    written(call, 201, addComment(call.store, call.login, call.number, bodyOf(call, text).body)),
  ),

  repositoryRoute('GET', '/issues/comments/{comment_id}', (call) => ({
    body: commentView(call, commentOf(call.state, idOf(call))),
  })),

  repositoryRoute('PATCH', '/issues/comments/{comment_id}', (call) =>
    written(call, 200, editComment(call.store, idOf(call), bodyOf(call, text).body)),
  ),

  repositoryRoute('DELETE', '/issues/comments/{comment_id}', (call) => {
    deleteComment(call.store, idOf(call));
    return { status: 204 };
  }),
];

/** The fields that conversation comments and review comments have in common. */
export function authoredView(call: RepositoryCall, comment: Comment): object {
  return {
    body: comment.body,
    user: userView(call, comment.author),
    author_association: association(comment.author),
    created_at: comment.createdAt,
    updated_at: comment.updatedAt,
  };
}

function commentView(call: RepositoryCall, comment: Comment): object {
  return {
    ...identity('IC', comment.id),
    ...authoredView(call, comment),
    url: `${call.api}/issues/comments/${comment.id}`,
    html_url: `${pageOf(call, itemOf(call.state, comment.number))}#issuecomment-${comment.id}`,
    issue_url: `${call.api}/issues/${comment.number}`,
  };
}

function written(call: RepositoryCall, status: number, comment: Comment): Reply {
  // The slug as the client spells it, which is how it will read the comment back.
  const root = `${call.apiUrl}/repos/${call.params['owner']}/${call.params['repo']}`;
  return { status, body: commentView(call, comment), readableAt: `${root}/issues/comments/${comment.id}` };
}

function idOf(call: RepositoryCall): number {
  return Number(call.params['comment_id']);
}
