import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import type { World } from '@org/testing';
import { install } from '@sinonjs/fake-timers';
import { preload } from './rig.ts';

/** Gives the daemon the clock of `preload/clock.cjs`, and this process, which holds the forge, the same time. */
export class DaemonClock {
  readonly #shared = new Float64Array([Date.now(), 0]);
  readonly #began = Date.now();
  readonly #here = install({ toFake: ['Date'], now: this.#began });
  readonly #file: number;

  constructor(world: World) {
    const path = world.path('clock');
    writeFileSync(path, this.#shared);
    this.#file = openSync(path, 'r');
    const options = `${world.settings['NODE_OPTIONS']} --expose-gc ${preload('clock.cjs')}`;
    Object.assign(world.settings, { NODE_OPTIONS: options, BENCH_CLOCK_FILE: path });
  }

  /** The daemon's live objects, as of the last full hour. */
  get heapMb(): number {
    return (this.#shared[1] ?? 0) / 2 ** 20;
  }

  /** Catches up with the daemon, and gives the simulated hours so far. */
  sync(): number {
    readSync(this.#file, this.#shared, 0, this.#shared.byteLength, 0);
    this.#here.setSystemTime(this.#shared[0]);
    return (Date.now() - this.#began) / 3_600_000;
  }

  close(): void {
    this.#here.uninstall();
    closeSync(this.#file);
  }
}
