import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { IncomingRequest, LoggedRequest, Repo } from '@org/local-forge';
import { APP, World, type Daemon, type Variables, type WorldOptions } from '@org/testing';
import { isPoll } from './traffic.ts';
import { usageFrom, type Usage } from './usage.ts';

const PATIENCE_MS = 600_000;
const QUIET_MS = 1500;

/** Undoes the settings with which a test's world hurries things along. */
export const DEFAULT_SETTINGS: Variables = {
  GITHUB_PACING: undefined,
  GITHUB_SETTLE_SECONDS: undefined,
  CI_GRACE_SECONDS: undefined,
  POLL_INTERVAL: undefined,
  IN_REVIEW_DEBOUNCE_SECONDS: undefined,
  EVENT_LOG_PATH: undefined,
};

export interface RigOptions extends WorldOptions {
  /** Added to each API request. */
  readonly latencyMs?: number;
  /** Whether the daemon acts as a GitHub App, in place of a personal token. */
  readonly asApp?: boolean;
}

export function preload(name: string): string {
  return `--require ${JSON.stringify(resolve(import.meta.dirname, '../preload', name))}`;
}

/** Runs a measurement in a world of its own. */
export async function withRig<T>(options: RigOptions, measure: (rig: Rig) => Promise<T>): Promise<T> {
  const world = await World.create(options);
  const abandon = (): void => void world.close().finally(() => process.exit(1));
  process.on('SIGINT', abandon).on('SIGTERM', abandon);
  try {
    return await measure(new Rig(world, options));
  } finally {
    process.off('SIGINT', abandon).off('SIGTERM', abandon);
    await world.close();
  }
}

/** A world, with the instruments on it. */
export class Rig {
  #polls = 0;
  #lastWorkAt = 0;
  /** The polls that are being kept waiting, while they are counted out one by one. */
  #held?: (() => void)[];

  constructor(
    readonly world: World,
    { latencyMs = 0, asApp = false }: RigOptions,
  ) {
    const usage = { NODE_OPTIONS: preload('usage.cjs'), BENCH_USAGE_FILE: world.path('usage.json') };
    Object.assign(world.settings, usage, { DASHBOARD_ADDRESS: '0' });
    world.forge.intercept = async (request) => {
      await this.#meet(request);
      if (request.kind === 'api' && latencyMs > 0) await sleep(latencyMs);
      return undefined;
    };
    if (!asApp) return;
    const app = world.forge.addApp(APP);
    app.install('acme');
    const key = world.path('app.pem');
    writeFileSync(key, app.privateKey);
    Object.assign(world.settings, { GITHUB_APP_ID: String(app.id), GITHUB_APP_PRIVATE_KEY_FILE: key });
  }

  /** Of the process that was started last. */
  usage(): Usage {
    return usageFrom(this.world.path('usage.json'));
  }

  /** The requests since the last call. */
  takeRequests(): LoggedRequest[] {
    return this.world.forge.requests.splice(0);
  }

  /** Has the daemon serve this many repositories, the world's first among them. */
  async addRepositories(count: number): Promise<Repo[]> {
    const { world } = this;
    const repos = [world.repo];
    while (repos.length < count) repos.push(await world.addRepository(`acme/app-${repos.length}`));
    world.settings['REPOS'] = repos.map(({ slug }) => `${slug}|${world.cloneOf(slug)}|main`).join(';');
    return repos;
  }

  /** Starts the daemon, and resolves once its start-up is over. */
  async serve(settings?: Variables): Promise<Daemon> {
    const daemon = this.world.start(['serve'], settings);
    await this.polls(2);
    return daemon;
  }

  until(condition: () => unknown): Promise<void> {
    const daemon = this.world.daemons.at(-1);
    const ended = daemon?.exited.then(({ stderr }) => Promise.reject(new Error(`The daemon ended:\n${stderr}`)));
    let isOver = false;
    const waiting = this.world.until(() => isOver || condition(), PATIENCE_MS);
    return Promise.race([waiting, ended ?? waiting]).finally(() => (isOver = true));
  }

  /** Waits for this many more polls to begin, of whichever repositories. */
  polls(count: number): Promise<void> {
    const last = this.#polls + count;
    return this.until(() => this.#polls >= last);
  }

  /** How many polls a change needs to have its outcome. Another is let through only when all work has stopped. */
  async pollsNeeded(change: () => unknown, outcome: () => unknown): Promise<number> {
    const held: (() => void)[] = (this.#held = []);
    const isQuiet = (): boolean => held.length > 0 && performance.now() - this.#lastWorkAt > QUIET_MS;
    await this.until(isQuiet);
    await change();
    let polls = 0;
    for (; !outcome(); polls++) {
      this.#lastWorkAt = performance.now();
      held.shift()?.();
      await this.until(() => outcome() || isQuiet());
    }
    this.#held = undefined;
    for (const release of held) release();
    return polls;
  }

  async #meet(request: IncomingRequest): Promise<void> {
    if (!isPoll(request)) this.#lastWorkAt = performance.now();
    else if (this.#held) await new Promise<void>((release) => this.#held?.push(release));
    else this.#polls++;
  }
}
