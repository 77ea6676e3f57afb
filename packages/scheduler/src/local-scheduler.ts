import { EventEmitter, once, setMaxListeners } from 'node:events';
import { nameOf, type IssueKey, type Outcome, type Pass, type Poller, type Scheduler, type Turn } from './scheduler.ts';
import { Slots, type Limits } from './slots.ts';

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5 * 60_000;
const LONGEST_TIMER_MS = 24 * 3_600_000;
/** A retry due within this time counts as work in hand. */
const IMMINENT_MS = 10_000;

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

  constructor(
    private readonly pass: Pass,
    limits: Limits,
  ) {
    this.#slots = new Slots(limits, (key) => this.hint(key));
    setMaxListeners(0, this.#shutdown.signal);
  }

  hint(key: IssueKey): void {
    if (this.#shutdown.signal.aborted) return;
    const entry = this.#entries.get(nameOf(key)) ?? { running: false, hinted: false, retries: 0 };
    this.#entries.set(nameOf(key), entry);
    entry.hinted = true;
    if (!entry.running) void this.#run(key, entry);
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
  }

  async #run(key: IssueKey, entry: Entry): Promise<void> {
    const { signal } = this.#shutdown;
    const turn: Turn = {
      signal,
      takeSlot: (need) => !signal.aborted && this.#slots.take(key, need),
      releaseSlot: () => this.#slots.release(key),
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
    if (outcome.kind !== 'retry' || outcome.progressed) entry.retries = 0;
    if (outcome.kind === 'queued') return;
    if (outcome.kind === 'elsewhere') throw new Error('Only a fleet has other hosts.');

    const delay =
      outcome.kind === 'retry'
        ? Math.max(
            Math.min(FIRST_RETRY_MS * 2 ** entry.retries++, LONGEST_RETRY_MS),
            (outcome.notBefore ?? 0) - Date.now(),
          )
        : outcome.until && outcome.until - Date.now();
    if (delay === undefined) this.#entries.delete(nameOf(key));
    else entry.timer = setTimeout(() => this.hint(key), Math.min(Math.max(delay + 1, 1), LONGEST_TIMER_MS));

    const imminent = outcome.kind === 'retry' && delay !== undefined && delay <= IMMINENT_MS;
    if (!imminent) this.#settle(nameOf(key));
  }

  #settle(name: string): void {
    this.#busy.delete(name);
    this.#events.emit('settled');
  }
}
