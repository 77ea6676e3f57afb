import { appendFileSync, closeSync, fchmodSync, fstatSync, mkdirSync, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Redact } from '../redact.ts';
import { isStillAt, lock } from './lock.ts';

/** Appends records to a JSONL file, with keys sorted and nulls dropped. Throws if it cannot. */
export function jsonlWriter(
  path: string,
  redact: Redact,
  { isPrivate = false } = {},
): (record: Readonly<Record<string, unknown>>) => void {
  return (record) => {
    const members = Object.entries(record).filter(([, value]) => value !== null && value !== undefined);
    const sorted = Object.fromEntries(members.toSorted(([a], [b]) => (a < b ? -1 : 1)));
    // Value by value, since a secret made of digits would otherwise break a number, and with it the line.
    const line = JSON.stringify(sorted, (_, value: unknown) => (typeof value === 'string' ? redact(value) : value));
    mkdirSync(dirname(path), { recursive: true });
    while (!tryAppend(path, line, isPrivate));
  };
}

/** Gives `false` if a prune replaced the file just before the lock was had. */
function tryAppend(path: string, line: string, isPrivate: boolean): boolean {
  const fd = openSync(path, 'a+', isPrivate ? 0o600 : 0o666);
  try {
    const stats = fstatSync(fd);
    if (stats.isFile() && lock(fd) && !isStillAt(fd, path)) return false;
    // Something else may have made the file, as log rotation does.
    if (stats.isFile() && isPrivate && stats.mode & 0o077) fchmodSync(fd, 0o600);
    appendFileSync(fd, `${endsTorn(fd) ? '\n' : ''}${line}\n`);
    return true;
  } finally {
    closeSync(fd);
  }
}

function endsTorn(fd: number): boolean {
  const { size } = fstatSync(fd);
  const last = Buffer.alloc(1);
  return size > 0 && readSync(fd, last, 0, 1, size - 1) === 1 && last.toString() !== '\n';
}
