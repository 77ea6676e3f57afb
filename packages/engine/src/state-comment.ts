import { unlessGone, type Comment } from '@org/github';
import { PinnedComment } from '@org/pinned-state';
import { isSelf, type Repository } from './repository.ts';
import type { OwnWrites } from './snapshot/own-writes.ts';

/** The pinned comment of one issue on GitHub. Only what our own account wrote is believed. */
export function stateComment(repo: Repository, issue: number, writes: OwnWrites): PinnedComment {
  const { github } = repo;
  const pinned: PinnedComment = new PinnedComment('orchestrator-state', {
    list: async () => ownComments(repo, await github.comments(issue)),
    get: (id) => unlessGone(github.comment(id)),
    create: (body) => save(() => github.createComment(issue, body)),
    update: (id, body) => save(() => github.updateComment(id, body)),
  });
  const save = (write: () => Promise<Comment>): Promise<Comment> =>
    writes.send(write, (saved) => ({ rev: pinned.revisionIn(saved) }));
  return pinned;
}

export function ownComments(repo: Repository, comments: readonly Comment[]): Comment[] {
  return comments.filter(({ author }) => isSelf(repo, author));
}
