import { EventEmitter } from 'node:events';
import type { Repo } from '@org/local-forge';
import { Agents, type Run } from './agents.ts';
import { Clock } from './clock.ts';
import { Daemon } from './daemon.ts';
import { ModelClone } from './git/clone.ts';
import { Graph } from './git/graph.ts';
import { Objects } from './git/history.ts';
import { Origin } from './git/origin.ts';
import { BASE, SLUG } from './names.ts';
import { Network, type Fate } from './network.ts';
import { People } from './people.ts';
import type { Scenario } from './scenario.ts';
import { Seen } from './seen.ts';

const CI_MS = 8000;

export type Property = 'input' | 'duplicates' | 'commits' | 'ready' | 'runs' | 'rest' | 'bug';

interface Events {
  /** One of the daemon's has landed. */
  write: [{ what: string; detail: string; fate?: Fate }];
  push: [{ ref: string; before?: string; after?: string }];
  /** An agent is starting. */
  run: [Run];
  log: [{ level: string; subject: string; text: string }];
  note: [string];
  /** Faults have stopped, and everything has come to rest. */
  rest: [];
}

/** Everything around the daemon in one scenario. */
export class World extends EventEmitter<Events> {
  readonly clock: Clock;
  readonly graph = new Graph();
  readonly origin = new Origin(this.graph);
  readonly network: Network;
  clone: ModelClone;
  readonly agents: Agents;
  readonly people: People;
  readonly daemon: Daemon;
  failsCi = false;
  worstLagMs = 0;
  /** Until when a lag of reads may still tell. */
  hazyUntil = 0;
  diskLostAt = 0;
  violation?: { readonly property: Property; readonly message: string };

  constructor(readonly scenario: Scenario) {
    super();
    this.clock = new Clock(scenario.latencies);
    this.network = new Network(this);
    this.clone = this.freshClone();
    this.agents = new Agents(this);
    this.people = new People(this);
    this.daemon = new Daemon(this);
    this.on('push', ({ ref, after }) => after && this.runCi(after, ref));
  }

  get repo(): Repo {
    return this.network.repositories.get(SLUG).repo;
  }

  /** The forge's records themselves, for looking only. */
  get forge() {
    return this.network.repositories.get(SLUG).store.state;
  }

  get issues(): Seen[] {
    return this.forge.items.filter((item) => !('head' in item)).map((record) => new Seen(this, record));
  }

  issue(number: number): Seen {
    return this.issues.find((one) => one.number === number)!;
  }

  freshClone(): ModelClone {
    return new ModelClone(new Objects(this.graph), this.network, this.clock);
  }

  /** How old a change may be that the daemon has had no chance to see: GitHub has no conditional writes. */
  get blindMs(): number {
    const haze = Date.now() < this.hazyUntil ? this.worstLagMs : 0;
    return haze + (this.daemon.isPaced ? 12_000 : 5000);
  }

  runCi(sha: string, branch: string): void {
    if (branch === BASE) return;
    const state = this.failsCi ? 'failure' : 'success';
    this.failsCi = false;
    this.repo.setStatus(sha, { context: 'ci', state: 'pending' });
    this.clock.after(CI_MS, () => this.repo.setStatus(sha, { context: 'ci', state }));
  }

  note(text: string): void {
    this.emit('note', text);
  }

  fail(property: Property, message: string): void {
    this.violation ??= { property, message };
    this.note(`!!! ${property}: ${message}`);
  }
}
