import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

/** A daemon writes the file every minute, so one that is this old has no daemon behind it. */
const STALE_MS = 180_000;

export interface RepositoryHealth {
  readonly repo: string;
  /** When its last poll ended, well or badly. */
  readonly last_poll?: string;
  /** Why that poll failed. It is redacted. */
  readonly problem?: string;
}

export interface Health {
  /** Whether no repository's last poll failed. */
  readonly ok: boolean;
  readonly pid: number;
  readonly host: string;
  readonly started: string;
  /** When this was true. */
  readonly at: string;
  /** Set by a daemon that has ended in good order. */
  readonly stopped?: string;
  readonly repositories: readonly RepositoryHealth[];
}

/** What the last `serve` said of itself, and whether it is still there. */
export function readHealth(logDirectory: string): (Health & { readonly running: boolean }) | undefined {
  try {
    const health = JSON.parse(readFileSync(join(logDirectory, 'health.json'), 'utf8')) as Health;
    const running = !health.stopped && Date.now() - Date.parse(health.at) < STALE_MS && isAlive(health.pid);
    return { ...health, running };
  } catch {
    return undefined;
  }
}

/** Leaves the file to another daemon that still runs, as when `serve --once` is used beside it. */
export function writeHealth(logDirectory: string, health: Health): void {
  const other = readHealth(logDirectory);
  if (other?.running && other.pid !== health.pid) return;
  writeFileAtomic.sync(join(logDirectory, 'health.json'), `${JSON.stringify(health, null, 2)}\n`, { fsync: false });
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
