import { commentOf, itemOf } from './lookup.ts';
import { timestamp, type Actor, type Comment } from './records.ts';
import { Refusal, unprocessable } from './refusal.ts';
import { actorOf, ensureUser, nextId } from './site.ts';
import type { Store } from './store.ts';

/** GitHub's message speaks of 65536 characters, but this is what it enforces. */
const MAX_BODY_BYTES = 262_144;

export function addComment(store: Store, by: Actor, number: number, body: string): Comment {
  const item = itemOf(store.state, number);
  // People with write access may still comment, but Apps are reported to be refused.
  if (item.locked && by !== null && ensureUser(store.site, by).bot) {
    throw new Refusal(403, 'Unable to create comment because issue is locked.');
  }
  checkCommentBody(body);
  store.willChange();
  const now = timestamp();
  const author = actorOf(store.site, by);
  const comment = { id: nextId(store.site, 'comment'), number, body, author, createdAt: now, updatedAt: now };
  store.state.comments.push(comment);
  item.updatedAt = now;
  return comment;
}

/** Reports differ on whether an edit moves the issue's `updated_at`, so clients get the harder case: it does not. */
export function editComment(store: Store, id: number, body: string): Comment {
  const comment = commentOf(store.state, id);
  checkCommentBody(body);
  store.willChange();
  return Object.assign(comment, { body, updatedAt: timestamp() });
}

export function deleteComment(store: Store, id: number): void {
  const comment = commentOf(store.state, id);
  store.willChange();
  store.state.comments = store.state.comments.filter((other) => other !== comment);
}

export function checkCommentBody(body: string): void {
  if (body.trim() === '') throw unprocessable('IssueComment', 'Body cannot be blank');
  if (Buffer.byteLength(body) > MAX_BODY_BYTES) {
    throw unprocessable('IssueComment', 'Body is too long (maximum is 65536 characters)');
  }
}
