export { Git, GitError } from './git.ts';
export { History, type CommitSummary, type Identity } from './history.ts';
export { refOf, Remote, type PushResult } from './remote.ts';
