export { Git, GitError } from './git.ts';
export { History, type CommitSummary } from './history.ts';
export { refOf, Remote, RemoteError, type MovingAddress, type PushResult, type TokenSource } from './remote.ts';
export type { Identity } from './commits.ts';
export type { Rebase } from './rebase.ts';
