import { unlessGone, type Comment } from '@org/github';
import { findState, PinnedComment, type Damaged, type Pinned } from '@org/pinned-state';
import { isSelf, type Repository } from './repository.ts';
import type { OwnWrites } from './snapshot/own-writes.ts';
import type { RecentRead } from './snapshot/recent-read.ts';

const MARKER = 'orchestrator-state';
/** Twice what GitHub lets a thread grow to. */
const MAX_COMMENTS = 5000;

export function readThread({ github }: Repository, number: number): Promise<Comment[]> {
  return github.comments(number, MAX_COMMENTS);
}

/** The state of an issue that is not claimed, for looking only. */
export async function readState(repo: Repository, issue: number): Promise<Pinned | Damaged> {
  return findState(MARKER, ownComments(repo, await readThread(repo, issue)));
}

/** The pinned comment of one issue on GitHub. Only what our own account wrote is believed. */
export function stateComment(repo: Repository, issue: number, writes: OwnWrites, recent: RecentRead): PinnedComment {
  const { github } = repo;
  const pinned: PinnedComment = new PinnedComment(MARKER, {
    list: async () => ownComments(repo, await readThread(repo, issue)),
    get: async (id) => (await recent.take(id)) ?? unlessGone(github.comment(id)),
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
