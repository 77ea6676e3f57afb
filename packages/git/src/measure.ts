// How much a commit contributes, and what. Only objects decide either, since agents can write the rest of the clone.
import { createHash } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readBlobs, type BlobReader } from './blobs.ts';
import { withBorrowedObjects } from './borrowed.ts';
import { GitError, linesOf, type Git } from './git.ts';
import { LineTally } from './line-tally.ts';

const RAW_ROW = /:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/gy;
const NUMSTAT_ROW = /(\d+|-)\t(?:\d+|-)\t([^\0]+)\0/gy;
const NO_BLOB_MODES = new Set(['000000', '160000']);

interface Range {
  readonly from: string;
  readonly to: string;
}

interface Version {
  readonly mode: string;
  readonly id: string;
}

interface Change {
  /** Latin-1, one character per byte, since a path need not be UTF-8. */
  readonly path: string;
  readonly before: Version;
  readonly after: Version;
}

export function addedLines(clone: Git, base: string, sha: string, excludeGlobs: readonly string[]): Promise<number> {
  return withBorrowedObjects(clone, async (git) => {
    const range = await rangeOf(git, base, sha);
    const changes = await changesIn(git, range);
    const exempt = await ignored(git, changes, excludeGlobs);
    const rows = (await diff(git, range, '--numstat')).matchAll(NUMSTAT_ROW);
    const counts = new Map(Array.from(rows, ([, added, path]) => [path, added]));

    let total = 0;
    const undiffed: Change[] = [];
    for (const change of changes.filter(({ path }) => !exempt.has(path))) {
      const added = counts.get(change.path) ?? '-';
      // Git gives no count for a binary file, nor for one that is too large to diff.
      if (added !== '-') total += Number(added);
      else if (isBlob(change.after) && change.after.id !== change.before.id) undiffed.push(change);
    }
    return total + (await tallied(git, undiffed));
  });
}

export function fingerprint(clone: Git, base: string, sha: string): Promise<string> {
  return withBorrowedObjects(clone, async (git) => {
    const changes = await changesIn(git, await rangeOf(git, base, sha));
    const hash = createHash('sha256').update(`${changes.length}\0`);
    for (const { path, before, after } of changes) {
      hash.update(`${before.mode} ${before.id} ${after.mode} ${after.id} ${path}\0`, 'latin1');
    }
    // Git does not check that an object's file holds what its id says, so the new content goes in as well.
    const open: BlobReader['open'] = (size) => {
      hash.update(`${size}\0`);
      return { write: (bytes) => void hash.update(bytes), end: () => {} };
    };
    await readBlobs(
      git,
      changes.flatMap(({ after }) => (isBlob(after) ? [{ id: after.id, open }] : [])),
    );
    return hash.digest('hex');
  });
}

async function rangeOf(git: Git, base: string, sha: string): Promise<Range> {
  const from = await git.query(['merge-base', '--end-of-options', base, sha]);
  if (from === undefined) throw new GitError(`${base} and ${sha} share no history in this clone.`);
  return { from, to: sha };
}

async function diff(git: Git, { from, to }: Range, format: '--raw' | '--numstat'): Promise<string> {
  const args = ['diff-tree', '-r', '-z', '--no-renames', '--no-abbrev', format, from, to, '--'];
  return (await git.bytes(args, { env: { GIT_ATTR_NOSYSTEM: '1' } })).toString('latin1');
}

async function changesIn(git: Git, range: Range): Promise<Change[]> {
  const rows = (await diff(git, range, '--raw')).matchAll(RAW_ROW);
  return Array.from(rows, ([, oldMode = '', mode = '', oldId = '', id = '', path = '']) => ({
    path,
    before: { mode: oldMode, id: oldId },
    after: { mode, id },
  }));
}

/** Asks git, so that the globs mean just what they would in a `.gitignore`. */
async function ignored(git: Git, changes: readonly Change[], globs: readonly string[]): Promise<Set<string>> {
  if (globs.length === 0) return new Set();
  const info = join(git.directory, '.git/info');
  await mkdir(info, { recursive: true });
  await writeFile(join(info, 'exclude'), linesOf(globs));
  // The prefix keeps a leading colon from reading as pathspec magic.
  const input = Buffer.from(changes.map(({ path }) => `./${path}\0`).join(''), 'latin1');
  const { exitCode, stdout, stderr } = await git.attempt(['check-ignore', '--no-index', '-z', '--stdin'], { input });
  if (exitCode !== 0 && exitCode !== 1) throw new GitError(`git check-ignore failed: ${stderr}`);
  const paths = stdout.toString('latin1').split('\0');
  return new Set(paths.map((path) => path.slice('./'.length)));
}

async function tallied(git: Git, changes: readonly Change[]): Promise<number> {
  let total = 0;
  // One at a time, since each holds megabytes.
  let tally: LineTally | undefined;
  const readers = changes.flatMap(({ before, after }): BlobReader[] => {
    const current = (): LineTally => (tally ??= new LineTally(Number.parseInt(after.id.slice(0, 7), 16)));
    const last: BlobReader = {
      id: after.id,
      open() {
        const sink = current().after((added) => (total += added));
        tally = undefined;
        return sink;
      },
    };
    return isBlob(before) ? [{ id: before.id, open: () => current().before() }, last] : [last];
  });
  await readBlobs(git, readers);
  return total;
}

/** Neither absent nor a submodule. */
function isBlob({ mode }: Version): boolean {
  return !NO_BLOB_MODES.has(mode);
}
