import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { nameOf, type IssueKey, type Pass, type Poller, type Scheduler } from '@org/scheduler';
import type { Grant, Order, View } from '../protocol.ts';
import { GrantedPass } from './granted-pass.ts';
import { Membership } from './membership.ts';
import type { FleetOptions } from './options.ts';
import { Served } from './served.ts';

/** Without a goodbye, the others take over when the lease has run out. */
const GOODBYE_MS = 5000;

/** Runs the passes and the polls that the fleet's coordinator gives to this host. */
export class TemporalScheduler implements Scheduler {
  readonly #membership: Membership;
  /** Both by their names in the fleet, which are in lower case. */
  readonly #served = new Map<string, Served>();
  readonly #passes = new Map<string, GrantedPass>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly ended: Promise<boolean> = new Promise((resolve) => this.#changes.once('ended', resolve));
  #pass?: Pass;
  #view: View = { hasWork: false, polledByOthers: [] };
  #leaseTimer?: NodeJS.Timeout;
  /** `draining` begins once the pollers have stopped. */
  #phase: 'serving' | 'ending polls' | 'draining' = 'serving';
  #stopped?: Promise<void>;
  #expulsion?: Error;

  private constructor(private readonly options: FleetOptions) {
    this.#membership = new Membership(options, {
      obey: (order) => this.#obey(order),
      leftovers: () => [...this.#passes.values()].map(({ grant, hasSlot }) => ({ key: grant.key, hasSlot })),
      rejoin: () => this.#rejoin(),
      changed: () => this.#changed(),
      expelled: (error) => {
        this.#expulsion = error;
        if (this.#pass) options.log.error(error.message);
        void this.stop();
      },
    });
  }

  /** Resolves once this host is in the fleet, or its signal has aborted. Rejects with what keeps it out. */
  static async join(options: FleetOptions): Promise<(pass: Pass) => TemporalScheduler> {
    const scheduler = new TemporalScheduler(options);
    const giveUp = (): void => void scheduler.stop();
    await scheduler.#membership.open();
    options.signal.addEventListener('abort', giveUp);
    if (options.signal.aborted) giveUp();
    await scheduler.#until(() => scheduler.#membership.term.hasBegun || scheduler.#stopped !== undefined);
    await scheduler.#stopped;
    if (scheduler.#expulsion) throw scheduler.#expulsion;
    return (pass) => {
      scheduler.#pass = pass;
      return scheduler;
    };
  }

  hint({ repo, issue }: IssueKey): void {
    this.#membership.send({ kind: 'hint', key: { repo: repo.toLowerCase(), issue } });
  }

  wake(repo: string, numbers: readonly number[]): void {
    this.#membership.send({ kind: 'wake', repo: repo.toLowerCase(), numbers });
  }

  async lead(repo: string, poller: Poller): Promise<boolean> {
    if (this.#stopped) return this.ended;
    const served = new Served(repo, poller, {
      changed: () => this.#changed(),
      resign: (isFinal) => this.#membership.send({ kind: 'resign', repo: repo.toLowerCase(), isFinal }),
    });
    this.#served.set(repo.toLowerCase(), served);
    this.#announce(served);
    return served.led;
  }

  /** Counts only what could run on this host. */
  async idle(): Promise<void> {
    await this.#until(() => {
      if (this.#stopped) return this.#passes.size === 0;
      const { hasBegun, outbox } = this.#membership.term;
      const isPolling = this.options.once && this.#isWatching();
      return hasBegun && outbox.length === 0 && this.#passes.size === 0 && !this.#view.hasWork && !isPolling;
    });
  }

  stop(): Promise<void> {
    return (this.#stopped ??= Promise.resolve().then(() => this.#leave()));
  }

  async #leave(): Promise<void> {
    for (const pass of this.#passes.values()) pass.abort();
    await this.#takeNoMore();
    await this.idle();
    this.#membership.send({ kind: 'leave' });
    const { term } = this.#membership;
    if (term.hasBegun) {
      const isHeard = this.#until(() => term.isOver || term.outbox.length === 0);
      await Promise.race([isHeard, sleep(GOODBYE_MS, undefined, { ref: false })]);
    }
    await this.#membership.close();
    clearTimeout(this.#leaseTimer);
    for (const served of this.#served.values()) served.end(!this.#expulsion);
    this.#changes.emit('ended', !this.#expulsion);
  }

  async #drain(): Promise<void> {
    this.options.log.info('Leaving the fleet once the running agents have finished.');
    await this.#takeNoMore();
    await this.idle();
    await this.stop();
  }

  async #takeNoMore(): Promise<void> {
    if (this.#phase === 'serving') this.#phase = 'ending polls';
    this.#changed();
    await this.#until(() => !this.#isWatching());
    if (this.#phase !== 'draining') this.#membership.send({ kind: 'drain' });
    this.#phase = 'draining';
  }

  #obey(order: Order): void {
    const served = 'key' in order ? this.#served.get(order.key.repo) : undefined;
    switch (order.kind) {
      case 'pass':
        return served && void this.#run(order, served.repo);
      case 'slot':
        return this.#passes.get(nameOf(order.key))?.answer(order.isGranted);
      case 'abort':
        return this.#passes.get(nameOf(order.key))?.abort();
      case 'note':
        return served?.poller.hear(order.key.issue, order.note);
      case 'wake':
        return this.#served.get(order.repo)?.poller.wake(order.numbers);
      case 'card':
        return served && this.options.board.write({ ...order.key, repo: served.repo }, order.card);
      case 'poll':
        this.options.log.info(`This host polls ${order.repo} for the fleet.`);
        for (const [repo, one] of this.#served) one.isPicked ||= repo === order.repo;
        return this.#changed();
      case 'view':
        this.#view = order.view;
        return;
      case 'drain':
        return this.#phase === 'serving' ? void this.#drain() : undefined;
      case 'void':
    }
  }

  async #run(grant: Grant, repo: string): Promise<void> {
    // Leaving gives the issue back.
    if (this.#stopped || !this.#pass) return;
    const pass = new GrantedPass(grant, this.#membership.term, (event) => this.#membership.send(event));
    this.#passes.set(nameOf(grant.key), pass);
    const events = await pass.run(this.#pass, { ...grant.key, repo }, this.options.board);
    this.#passes.delete(nameOf(grant.key));
    for (const event of events) this.#membership.send(event);
    this.#changed();
  }

  #rejoin(): void {
    for (const pass of this.#passes.values()) pass.answer(false);
    if (this.#phase === 'draining') this.#membership.send({ kind: 'drain' });
    for (const served of this.#served.values()) {
      served.isPicked = false;
      this.#announce(served);
    }
  }

  #announce({ repo, hasFinished }: Served): void {
    this.#membership.send({ kind: 'serve', repo: repo.toLowerCase(), limit: this.options.limits.perRepository(repo) });
    if (hasFinished) this.#membership.send({ kind: 'resign', repo: repo.toLowerCase(), isFinal: true });
  }

  #changed(): void {
    const { leaseLeftMs } = this.#membership.term;
    clearTimeout(this.#leaseTimer);
    if (leaseLeftMs > 0) this.#leaseTimer = setTimeout(() => this.#changed(), leaseLeftMs);
    for (const [repo, served] of this.#served) {
      served.adjust(leaseLeftMs > 0 && this.#phase === 'serving');
      if (this.options.once && this.#view.polledByOthers.includes(repo)) served.end(true);
    }
    this.#changes.emit('change');
  }

  #isWatching(): boolean {
    return [...this.#served.values()].some(({ isWatching }) => isWatching);
  }

  async #until(isSo: () => boolean): Promise<void> {
    while (!isSo()) await once(this.#changes, 'change');
  }
}
