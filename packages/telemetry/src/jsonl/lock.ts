import { fstatSync, statSync } from 'node:fs';
import { tryLock } from 'fs-native-extensions';

const PATIENCE_MS = 1000;
const NAP = new Int32Array(new SharedArrayBuffer(4));

/**
 * Takes the kernel's lock on an open file, until it is closed. A holder never awaits anything, so this blocks for an
 * instant at most; it gives up on one that has been stopped.
 */
export function lock(fd: number): boolean {
  for (const deadline = Date.now() + PATIENCE_MS; !tryLock(fd); Atomics.wait(NAP, 0, 0, 1)) {
    if (Date.now() > deadline) return false;
  }
  return true;
}

/** Whether the path still leads to this open file. */
export function isStillAt(fd: number, path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(fd).ino;
}
