export { GitError, RemoteError } from '@org/git';
export { Clone, type CloneOptions } from './clone.ts';
export type { Access, Confiner } from './confiner.ts';
export { trackedFilesOf } from './tracked-files.ts';
export { Worktree, type Checkout } from './worktree.ts';
