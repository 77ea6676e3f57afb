import type { Comment } from '@org/github';
import { COMMENT_MARKER, receiptOf } from '@org/prompts';
import type { ClaimedIssue } from '../claimed-issue.ts';
import { ownComments } from '../state-comment.ts';

export interface Post {
  readonly on: 'issue' | 'pull';
  readonly text: string;
  readonly receipt: string;
}

/** Only a comment by our own account proves that something was said. */
export function findPost(claimed: ClaimedIssue, { on, receipt }: Omit<Post, 'text'>): Comment | undefined {
  const { comments, pull } = claimed.reading;
  const own = ownComments(claimed.repo, on === 'issue' ? comments : (pull?.comments ?? []));
  return own.find(({ body }) => receiptOf(body) === receipt);
}

export async function post(claimed: ClaimedIssue, { on, text, receipt }: Post): Promise<Comment> {
  const { repo, writes } = claimed;
  const { comments, pull } = claimed.reading;
  const target = on === 'issue' ? claimed.number : pull?.record.number;
  if (target === undefined) throw new Error('A plan comments on a pull request, but the issue has none.');

  const comment = await writes.send(
    () => repo.github.createComment(target, [repo.redact(text), receipt, COMMENT_MARKER].join('\n\n')),
    ({ id }, before) => ({ comments: { ...before.comments, [on]: id } }),
  );
  if (on === 'issue') claimed.amend({ comments: [...comments, comment] });
  else if (pull) claimed.amend({ pull: { ...pull, comments: [...pull.comments, comment] } });
  return comment;
}

/** Under long read lag a comment can be created twice. The lowest id stands, and the others are withdrawn. */
export async function withdrawDuplicates(claimed: ClaimedIssue): Promise<void> {
  const { repo, reading, stateComment, writes } = claimed;
  for (const comments of [reading.comments, reading.pull?.comments ?? []]) {
    const seen = new Set<string>();
    for (const comment of ownComments(repo, comments).toSorted((a, b) => a.id - b.id)) {
      const identity = stateComment.holdsState(comment) ? 'state' : receiptOf(comment.body) && comment.body;
      if (!identity) continue;
      if (seen.has(identity)) {
        // What we remember of the state's revision may be the duplicate's.
        await writes.send(
          () => repo.github.deleteComment(comment.id),
          () => (identity === 'state' ? { rev: undefined } : {}),
        );
        claimed.log.warn(`Withdrew comment ${comment.id}, which repeated an earlier one.`);
      }
      seen.add(identity);
    }
  }
}
