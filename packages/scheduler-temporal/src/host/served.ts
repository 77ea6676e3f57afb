import type { Poller } from '@org/scheduler';

/** A repository that this host serves, and polls while it is the one to. */
export class Served {
  /** Whether the coordinator has picked this host to poll, in the current term. */
  isPicked = false;
  /** Settles as `Scheduler.lead` does. */
  readonly led: Promise<boolean>;
  #settle!: (result: boolean | Promise<boolean>) => void;
  #watch?: AbortController;
  #hasFinished = false;

  constructor(
    /** As this host spells it. */
    readonly repo: string,
    readonly poller: Poller,
    private readonly host: { changed(): void; resign(isFinal: boolean): void },
  ) {
    this.led = new Promise((resolve) => (this.#settle = resolve));
  }

  get isWatching(): boolean {
    return this.#watch !== undefined;
  }

  /** Whether a watch has come to its own end, after which there is no other. */
  get hasFinished(): boolean {
    return this.#hasFinished;
  }

  /** Starts or stops the watch, to fit. A new one starts only once the last has ended. */
  adjust(mayPoll: boolean): void {
    if (!mayPoll || !this.isPicked) return this.#watch?.abort();
    if (this.#watch || this.#hasFinished) return;
    const watch = (this.#watch = new AbortController());
    let resigns = false;
    const watching = this.poller.watch(watch.signal, () => {
      resigns = true;
      watch.abort();
    });
    const ended = (): void => {
      this.#watch = undefined;
      this.#hasFinished = !watch.signal.aborted;
      if (this.#hasFinished) this.#settle(watching);
      if (this.#hasFinished || resigns) {
        this.isPicked = false;
        this.host.resign(this.#hasFinished);
      }
      this.host.changed();
    };
    watching.then(ended, ended);
  }

  end(isWell: boolean): void {
    this.#settle(isWell);
  }
}
