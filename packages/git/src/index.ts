export { Git, GitError } from './git.ts';
export { History, type CommitSummary, type Identity } from './history.ts';
export { refOf, Remote, RemoteError, type PushResult } from './remote.ts';
