export { Git, GitError } from './git.ts';
export { History, type CommitSummary, type Identity } from './history.ts';
export { refOf, Remote, RemoteError, type MovingAddress, type PushResult, type TokenSource } from './remote.ts';
