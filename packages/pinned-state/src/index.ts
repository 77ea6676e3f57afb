export { applyChanges, LEDGER_SIZE, type Change, type State } from './change.ts';
export { MAX_BODY_LENGTH, toAscii } from './codec.ts';
export { octokitStore, type OctokitLike, type Thread } from './octokit-store.ts';
export {
  findState,
  PinnedComment,
  revisionOf,
  type CommentStore,
  type CommitResult,
  type Damaged,
  type Pinned,
  type Refusal,
  type StoredComment,
} from './pinned-comment.ts';
