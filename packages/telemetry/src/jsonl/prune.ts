import * as fs from 'node:fs';
import { open, realpath, stat, type FileHandle } from 'node:fs/promises';
import { promisify } from 'node:util';
import { tryLock } from 'fs-native-extensions';
import { isWhole, linesOf, recordIn } from './lines.ts';
import { isStillAt, lock } from './lock.ts';

const MIB = 2 ** 20;
const DAY_MS = 86_400_000;
/** A file past this is rewritten only once a day's worth has expired. */
const LARGE = 16 * MIB;

const append = promisify(fs.appendFile);
const flush = promisify(fs.fsync);

/**
 * Removes the records from before `cutoff` (epoch milliseconds), and resolves with their number. Unreadable lines stay.
 * The rest is copied in the background, and writers are locked out only while the copy takes the file's place.
 */
export async function prune(given: string, cutoff: number, signal?: AbortSignal): Promise<number> {
  if (!fs.existsSync(given) || !(await stat(given)).isFile()) return 0;
  const path = await realpath(given);
  const file = await open(path);
  try {
    const { size, ino } = await file.stat();
    const isDue = await opensWithExpired(file, size > LARGE ? cutoff - DAY_MS : cutoff);
    return isDue ? await rewrite(path, { file, ino }, cutoff, signal) : 0;
  } finally {
    await file.close();
  }
}

function timeOf(line: Buffer): number {
  return Date.parse((isWhole(line) && recordIn(line.toString())?.ts) || '');
}

/** Records are appended in order of time, so the opening speaks for the whole file. */
async function opensWithExpired(file: FileHandle, cutoff: number): Promise<boolean> {
  let fresh = 0;
  for await (const lines of linesOf(file)) {
    for (const line of lines) {
      const time = timeOf(line);
      if (time < cutoff) return true;
      if (time >= cutoff) fresh += line.length;
    }
    if (fresh > MIB / 8) break;
  }
  return false;
}

interface Source {
  readonly file: FileHandle;
  readonly ino: number;
}

async function rewrite(path: string, source: Source, cutoff: number, signal?: AbortSignal): Promise<number> {
  // One name, so that what a crash left is used again. Its lock keeps a second pruner away.
  const copyPath = `${path}.pruning`;
  const copy = fs.openSync(copyPath, 'a', 0o600);
  const isOurs = tryLock(copy) && isStillAt(copy, copyPath);
  try {
    if (!isOurs) return 0;
    fs.ftruncateSync(copy);
    let [removed, copied] = [0, 0];
    for await (const lines of linesOf(source.file)) {
      if (signal?.aborted) return 0;
      // A last line with no line feed may still be being written.
      const whole = lines.filter(isWhole);
      const kept = whole.filter((line) => !(timeOf(line) < cutoff));
      removed += whole.length - kept.length;
      for (const line of whole) copied += line.length;
      await append(copy, Buffer.concat(kept));
    }
    await flush(copy);
    return swap(path, source.ino, copied, copy, copyPath) ? removed : 0;
  } finally {
    if (isOurs && isStillAt(copy, copyPath)) fs.rmSync(copyPath);
    fs.closeSync(copy);
  }
}

/** Adds what has been appended since, and puts the copy in place. Not if the file was rotated or emptied meanwhile. */
function swap(path: string, ino: number, copied: number, copy: number, copyPath: string): boolean {
  const fd = fs.openSync(path, 'r+');
  try {
    if (!lock(fd)) return false;
    const now = fs.fstatSync(fd);
    if (now.ino !== ino || now.size < copied) return false;
    const since = Buffer.alloc(now.size - copied);
    fs.appendFileSync(copy, since.subarray(0, fs.readSync(fd, since, 0, since.length, copied)));
    fs.fchownSync(copy, now.uid, now.gid);
    fs.fchmodSync(copy, now.mode);
    fs.renameSync(copyPath, path);
    return true;
  } finally {
    fs.closeSync(fd);
  }
}
