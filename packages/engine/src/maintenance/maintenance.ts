import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sweep } from '@org/registry';
import { HostLock, type Scheduler } from '@org/scheduler';
import { messageOf } from '@org/telemetry';
import { Connections, hostRootOf } from '../connect.ts';
import { HostFiles } from '../host-files.ts';
import type { RepositorySetup } from '../repository.ts';
import { POLL_INTERVAL } from '../settings.ts';
import { sweepRepository, type SweepOptions, type Swept } from './sweep.ts';

const TIME_LIMIT_MS = 10 * 60_000;
const IDLE_PATIENCE_MS = 2000;

interface Stamp {
  readonly lastRun: number;
  readonly deferredAt?: number;
}

/** Runs every sweep now, outside a daemon. Gives `undefined`, having done nothing, if the host is in use. */
export function cleanUp(
  repositories: readonly RepositorySetup[],
  { dryRun, signal }: SweepOptions,
): Promise<Swept[] | undefined> {
  const maintenance = new Maintenance(new Connections(repositories), signal);
  return dryRun || maintenance.lock.tryShare()
    ? maintenance.run(repositories[0]?.registry.sweeps ?? [], dryRun)
    : Promise.resolve(undefined);
}

/** Runs the plugins' sweeps over all repositories, with the host to itself. */
export class Maintenance {
  readonly lock: HostLock;
  /** Any one repository's set-up, for the things that they all share. */
  readonly #host: RepositorySetup;
  readonly #stamps: HostFiles;
  #running?: Promise<unknown>;

  constructor(
    private readonly connections: Connections,
    private readonly signal: AbortSignal,
  ) {
    const [host] = connections.setups;
    if (!host) throw new Error('There is no repository to serve.');
    this.#host = host;
    this.lock = new HostLock(hostRootOf(host));
    this.#stamps = new HostFiles(join(hostRootOf(host), 'sweeps'));
  }

  /** Passes wait for this, and maintenance never waits long for them. */
  async over(): Promise<void> {
    await this.#running;
  }

  /** Looks at each poll interval whether a sweep is due. */
  async keepUp(scheduler: Scheduler, signal: AbortSignal): Promise<void> {
    const { settings, log } = this.#host;
    while (await sleep(settings.get(POLL_INTERVAL) * 1000, true, { signal }).catch(() => false)) {
      await this.runIfDue(scheduler).catch((error: unknown) => log.error(`Cleanup failed. ${messageOf(error)}`));
    }
  }

  async runIfDue(scheduler: Scheduler): Promise<void> {
    const { registry, settings, log } = this.#host;
    const due = registry.sweeps.filter((sweep) =>
      sweep.isDue({ ...this.#stampOf(sweep), now: Date.now(), setting: (one) => settings.get(one) }),
    );
    if (due.length === 0 || this.signal.aborted) return;

    // Passes that only look at a resting issue end in a moment. One with an agent at work does not.
    const isIdle = await Promise.race([
      scheduler.idle().then(() => true),
      sleep(IDLE_PATIENCE_MS, false, { ref: false }),
    ]);
    if (isIdle && (await (this.#running = this.run(due)))) return;
    for (const sweep of due) this.#stamps.write(sweep.name, { ...this.#stampOf(sweep), deferredAt: Date.now() });
    log
      .channel('worktree_lifecycle')
      .info(`Cleanup is put off: ${isIdle ? 'another daemon is running here' : 'work is under way'}.`);
  }

  /** Call it while sharing the lock. Gives `undefined`, having done nothing, if another process is polling. */
  async run(sweeps: readonly Sweep[], dryRun = false): Promise<Swept[] | undefined> {
    const results: Swept[] = [];
    const signal = AbortSignal.any([this.signal, AbortSignal.timeout(TIME_LIMIT_MS)]);
    const work = async (): Promise<void> => {
      for (const sweep of sweeps) {
        for (const setup of this.connections.setups)
          results.push(...(await this.#sweep(setup, sweep, { dryRun, signal })));
        if (!dryRun && !this.signal.aborted) this.#stamps.write(sweep.name, { lastRun: Date.now() });
      }
    };
    // A dry run deletes nothing, so it may run beside a daemon.
    if (dryRun) await work();
    return dryRun || (await this.lock.alone(work)) ? results : undefined;
  }

  async #sweep(setup: RepositorySetup, sweep: Sweep, options: SweepOptions): Promise<Swept[]> {
    const results: Swept[] = [];
    try {
      if (options.signal.aborted) return results;
      for await (const swept of sweepRepository(await this.connections.connect(setup), sweep, options))
        results.push(swept);
    } catch (error) {
      setup.log
        .about(setup.slug)
        .channel('worktree_lifecycle')
        .error(`Cleanup cannot look here. ${messageOf(error)}`);
      results.push({ repo: setup.slug, issue: 0, outcome: 'failed', reason: 'unreadable' });
    }
    return results;
  }

  /** The first start counts as a run, so that nothing is deleted before its operator has had time to look. */
  #stampOf({ name }: Sweep): Stamp {
    if (!this.#stamps.read(name)) this.#stamps.write(name, { lastRun: Date.now() });
    return this.#stamps.read(name) as Stamp;
  }
}
