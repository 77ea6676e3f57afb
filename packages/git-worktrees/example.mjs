// Works on a branch in a worktree of a scratch repository, and then tidies up: node example.mjs
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Clone } from '@org/git-worktrees';

const directory = await mkdtemp(join(tmpdir(), 'example-'));
const clone = new Clone({ directory, remoteName: 'origin', identity: { name: 'Example', email: 'me@example.com' } });
await clone.git.text(['init']);
await clone.git.text([
  '-c',
  'user.name=Example',
  '-c',
  'user.email=me@example.com',
  'commit',
  '--allow-empty',
  '-mStart',
]);

const worktree = clone.worktree(join(directory, 'trees/notes'), 'notes');
await worktree.ensure(await clone.history.resolve('HEAD'));
await writeFile(join(worktree.directory, 'notes.txt'), 'Hello\n');
const { head, dirty } = await worktree.inspect();
console.log(`Not committed: ${dirty.join(', ')}`);

await worktree.remove();
await worktree.deleteBranch(head);
console.log(`Still there: ${worktree.exists()}`);
await rm(directory, { recursive: true });
