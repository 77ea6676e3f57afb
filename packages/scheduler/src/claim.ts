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
  if (!tryLock(fd)) {
    closeSync(fd);
    return undefined;
  }
  const marker = join(directory, `${name}.claimed`);
  lockfile.unlockSync(marker);
  lockfile.lockSync(marker);
  return {
    release() {
      lockfile.unlockSync(marker);
      closeSync(fd);
    },
  };
}
