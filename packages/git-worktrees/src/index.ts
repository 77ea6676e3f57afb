export { Clone, type CloneOptions } from './clone.ts';
export { Worktree, type Checkout } from './worktree.ts';
