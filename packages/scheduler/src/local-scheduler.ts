import { EventEmitter, once, setMaxListeners } from 'node:events';
import { pauseAfter } from './pause.ts';
import { nameOf, type IssueKey, type Outcome, type Pass, type Poller, type Scheduler, type Turn } from './scheduler.ts';
import { Slots, type Limits } from './slots.ts';

const HERE = 'here';

interface Entry {
  running: boolean;
  hinted: boolean;
  retries: number;
  timer?: NodeJS.Timeout;
}

/** Runs passes in this process. */
export class LocalScheduler implements Scheduler {
  readonly #entries = new Map<string, Entry>();
  readonly #pollers = new Map<string, Poller>();
  readonly #busy = new Set<string>();
  readonly #shutdown = new AbortController();
  readonly #events = new EventEmitter();
  readonly #slots: Slots;
  readonly ended: Promise<boolean> = once(this.#events, 'ended').then(() => true);

  constructor(
    private readonly pass: Pass,
    limits: Limits,
  ) {
    this.#slots = new Slots(() => limits);
    setMaxListeners(0, this.#shutdown.signal);
  }

  hint(key: IssueKey): void {
    if (this.#shutdown.signal.aborted) return;
    const entry = this.#entries.get(nameOf(key)) ?? { running: false, hinted: false, retries: 0 };
    this.#entries.set(nameOf(key), entry);
    entry.hinted = true;
    if (!entry.running) void this.#run(key, entry);
  }

  wake(repo: string, numbers: readonly number[]): void {
    this.#pollers.get(repo)?.wake(numbers);
  }

  lead(repo: string, poller: Poller): Promise<boolean> {
    this.#pollers.set(repo, poller);
    return poller.watch(this.#shutdown.signal);
  }

  async idle(): Promise<void> {
    while (this.#busy.size > 0) await once(this.#events, 'settled');
  }

  async stop(): Promise<void> {
    this.#shutdown.abort();
    for (const [name, entry] of this.#entries) {
      clearTimeout(entry.timer);
      if (!entry.running) this.#settle(name);
    }
    await this.idle();
    this.#events.emit('ended');
  }

  async #run(key: IssueKey, entry: Entry): Promise<void> {
    const { signal } = this.#shutdown;
    const turn: Turn = {
      signal,
      takeSlot: (need) => !signal.aborted && this.#slots.take(key, HERE, need),
      releaseSlot: () => {
        this.#slots.release(key);
        for (const next of this.#slots.handOut(() => [HERE])) this.hint(next);
      },
    };
    clearTimeout(entry.timer);
    entry.running = true;
    this.#busy.add(nameOf(key));

    let outcome: Outcome;
    do {
      entry.hinted = false;
      outcome = await this.pass(key, turn);
      if (outcome.note !== undefined) this.#pollers.get(key.repo)?.hear(key.issue, outcome.note);
      if (outcome.kind !== 'queued') turn.releaseSlot();
    } while (entry.hinted && !signal.aborted);

    entry.running = false;
    if (signal.aborted) this.#settle(nameOf(key));
    else this.#plan(key, entry, outcome);
  }

  #plan(key: IssueKey, entry: Entry, outcome: Outcome): void {
    const { delayMs, isImminent, retries } = pauseAfter(outcome, entry.retries);
    entry.retries = retries;
    if (outcome.kind === 'queued') return;
    if (outcome.kind === 'elsewhere') throw new Error('Only a fleet has other hosts.');

    if (delayMs === undefined) this.#entries.delete(nameOf(key));
    else entry.timer = setTimeout(() => this.hint(key), delayMs);
    if (!isImminent) this.#settle(nameOf(key));
  }

  #settle(name: string): void {
    this.#busy.delete(name);
    this.#events.emit('settled');
  }
}
