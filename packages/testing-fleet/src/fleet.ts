import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { World, type Daemon, type RecordedRun, type Variables, type WorldOptions } from '@org/testing';
import { TemporalServer } from './temporal-server.ts';

/** One machine: its clone, worktrees, logs and home are its own. */
export class FleetHost {
  readonly directory: string;
  readonly logDirectory: string;
  readonly settings: Variables;
  #daemon?: Daemon;

  constructor(
    private readonly world: World,
    readonly name: string,
  ) {
    this.directory = world.path(`hosts/${name}`);
    // Inside the world's own log folder, which is searched for leaks.
    this.logDirectory = world.path(`logs/${name}`);
    this.settings = {
      ORCHESTRATOR_HOST: name,
      HOME: join(this.directory, 'home'),
      TARGET_REPO_ROOT: join(this.directory, 'clone'),
      WORKTREES_DIR: join(this.directory, 'worktrees'),
      LOG_DIR: this.logDirectory,
      EVENT_LOG_PATH: join(this.logDirectory, 'events.jsonl'),
    };
  }

  /** The last that was started. */
  get daemon(): Daemon {
    if (!this.#daemon) throw new Error(`${this.name} has not been started.`);
    return this.#daemon;
  }

  get runs(): RecordedRun[] {
    return this.world.agents.runs.filter(({ cwd }) => cwd.startsWith(`${this.directory}/`));
  }

  start(args: readonly string[] = ['serve'], settings: Variables = {}): Daemon {
    return (this.#daemon = this.world.start(args, { ...this.settings, ...settings }));
  }
}

/** A world, a Temporal server, and hosts that share nothing else. */
export class Fleet {
  readonly hosts: FleetHost[] = [];

  private constructor(
    readonly world: World,
    readonly temporal: TemporalServer,
  ) {}

  static async create(names: readonly string[], options: WorldOptions = {}): Promise<Fleet> {
    const temporal = await TemporalServer.create();
    const settings = { TEMPORAL_ADDRESS: temporal.address, ...options.settings };
    const fleet = new Fleet(await World.create({ ...options, settings }), temporal);
    for (const name of names) await fleet.add(name);
    return fleet;
  }

  async add(name: string): Promise<FleetHost> {
    const { world } = this;
    const host = new FleetHost(world, name);
    mkdirSync(join(host.directory, 'home'), { recursive: true });
    await world.git(host.directory, 'clone', '--quiet', '--template=', world.repo.gitDirectory, 'clone');
    const remote = `${world.forge.url}/${world.repo.slug}.git`;
    await world.git(join(host.directory, 'clone'), 'remote', 'set-url', 'origin', remote);
    this.hosts.push(host);
    return host;
  }

  /** The hosts that have been picked to poll. */
  get pollers(): FleetHost[] {
    return this.hosts.filter(({ daemon }) => daemon.stderr.includes('This host polls'));
  }

  /** Starts every host, and waits until they all serve. */
  async start(): Promise<void> {
    for (const host of this.hosts) host.start();
    await this.until(() => this.hosts.every(({ daemon }) => daemon.stderr.includes('Serving.')));
  }

  /** Throws if the run was on none of the hosts. */
  hostOf(run: RecordedRun | undefined): FleetHost {
    const host = this.hosts.find(({ runs }) => runs.some((one) => one === run));
    if (!host) throw new Error('No host has had that run.');
    return host;
  }

  /** As the world's, but a failure shows the end of every daemon's log. */
  async until(condition: () => unknown, patienceMs = 120_000): Promise<void> {
    await this.world.until(condition, patienceMs).catch((error: Error) => {
      const logs = this.world.daemons.map(({ stderr }) => stderr.slice(-3000));
      throw new Error([error.message.split(/\n\d{4}-/, 1)[0], ...logs].join('\n---\n'));
    });
  }

  async close(): Promise<void> {
    await this.world.close().finally(() => this.temporal.close());
  }
}
