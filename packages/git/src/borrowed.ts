import { appendFile, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git, GitError, linesOf } from './git.ts';

/**
 * Git reads the user's attributes and ignore files even without their configuration, and a commit graph can lie about
 * parents. The limits bound its memory: a file over the threshold is streamed, and diffed as if it were binary.
 */
const CONFIG = `[core]
attributesFile = ${devNull}
excludesFile = ${devNull}
ignoreCase = false
precomposeUnicode = false
commitGraph = false
bigFileThreshold = 1m
packedGitWindowSize = 4m
packedGitLimit = 16m
deltaBaseCacheLimit = 16m
`;

/**
 * Runs `work` in an empty repository that has the clone's objects and nothing else of it: no refs, settings,
 * attributes, grafts or files. Every failure is a `GitError`.
 */
export async function withBorrowedObjects<T>(clone: Git, work: (git: Git) => Promise<T>): Promise<T> {
  try {
    const directory = await mkdtemp(join(tmpdir(), 'borrowed-objects-'));
    try {
      const git = new Git(directory);
      await borrow(clone, git);
      return await work(git);
    } finally {
      await rm(directory, { recursive: true, force: true });
    }
  } catch (cause) {
    if (cause instanceof GitError) throw cause;
    throw new GitError(`The objects of ${clone.directory} cannot be read: ${String(cause)}`, { cause });
  }
}

async function borrow(clone: Git, git: Git): Promise<void> {
  const question = ['--show-object-format', '--path-format=absolute', '--git-common-dir'];
  const [format, home = ''] = (await clone.text(['rev-parse', ...question])).split('\n');
  // Not bare, because check-ignore wants a work tree. It stays empty.
  await git.text(['init', '--quiet', '--template=', `--object-format=${format}`]);
  const own = join(git.directory, '.git');
  await appendFile(join(own, 'config'), CONFIG);
  await writeFile(join(own, 'objects/info/alternates'), linesOf([join(home, 'objects')]));
  const boundary = await trueBoundary(git, join(home, 'shallow'));
  if (boundary.length > 0) await writeFile(join(own, 'shallow'), linesOf(boundary));
}

/** The shallow commits that do lack a parent. Any other entry would work as a graft, and could move a merge base. */
async function trueBoundary(git: Git, shallowFile: string): Promise<string[]> {
  const claimed = await readFile(shallowFile, 'latin1').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return '';
    throw error;
  });
  const ids = claimed.match(/^[\da-f]{40,64}$/gm);
  if (!ids) return [];
  const walk = ['rev-list', '--no-walk', '--parents', '--ignore-missing', '--stdin'];
  const commits = (await git.text(walk, { input: linesOf(ids) })).split('\n').map((row) => row.split(' '));
  const input = linesOf(commits.flatMap((row) => row.slice(1)));
  const present = new Set((await git.text(['cat-file', '--batch-check=%(objectname)'], { input })).split('\n'));
  return commits.flatMap(([sha = '', ...parents]) => (parents.every((parent) => present.has(parent)) ? [] : [sha]));
}
