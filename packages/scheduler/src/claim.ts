import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import lockfile from 'lockfile';

export interface Claim {
  release(): void;
}

/**
 * Claims `name` on this host without waiting, or gives `undefined` if it is taken. The kernel lock decides, and dies
 * with its process; the `.claimed` marker only lets people see it.
 */
export function tryClaim(directory: string, name: string): Claim | undefined {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  // Never deleted: two processes could then lock two different files of this name.
  const fd = openSync(join(directory, `${name}.lock`), 'a');
  const marker = join(directory, `${name}.claimed`);
  let held = false;
  try {
    if (!tryLock(fd)) return undefined;
    lockfile.unlockSync(marker);
    lockfile.lockSync(marker);
    held = true;
  } finally {
    if (!held) closeSync(fd);
  }
  return {
    release() {
      // By a second call, the marker and the descriptor's number may be somebody else's.
      if (!held) return;
      held = false;
      lockfile.unlockSync(marker);
      closeSync(fd);
    },
  };
}
