export { Clone, type CloneOptions } from './clone.ts';
export { Worktree, type Checkout } from './worktree.ts';
export { trackedFilesOf } from './tracked-files.ts';
