import { mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryDowngradeLock, tryLock, tryUpgradeLock } from 'fs-native-extensions';

/** Pollers share this lock for as long as they live. Maintenance needs it alone, and never waits for it. */
export class HostLock {
  readonly #fd: number;

  constructor(directory: string) {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    this.#fd = openSync(join(directory, 'host.lock'), 'a+');
  }

  /** Gives up at once if maintenance has the host. */
  tryShare(): boolean {
    return tryLock(this.#fd, { shared: true });
  }

  /** Waits for any maintenance to end. */
  async share(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && !this.tryShare()) await sleep(100);
  }

  /** Call it while sharing. It does nothing, and gives `false`, if another process shares the host. */
  async alone(work: () => Promise<void>): Promise<boolean> {
    const isAlone = tryUpgradeLock(this.#fd);
    try {
      if (isAlone) await work();
      return isAlone;
    } finally {
      // Where locks cannot be converted in one step, a failed upgrade has let go of the shared one.
      if (isAlone) tryDowngradeLock(this.#fd);
      else this.tryShare();
    }
  }
}
