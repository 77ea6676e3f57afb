import type { Conditions } from '../conditions.ts';
import type { BareRepository } from './bare-repository.ts';
import type { RepositoryState } from './records.ts';
import type { Site } from './site.ts';

/** One repository's data and git directory, and as much of its past as lagging reads need. */
export class Store {
  /** Whether `state` has changed since it was last saved. */
  unsaved = false;
  #past: { readonly until: number; readonly state: RepositoryState }[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly state: RepositoryState,
    readonly git: BareRepository,
    readonly site: Site,
    private readonly conditions: () => Conditions,
  ) {}

  /** Call before changing `state`, with no `await` between the two. */
  willChange(): void {
    this.unsaved = true;
    this.#forget();
    if (this.conditions().readLagMs > 0) this.#past.push({ until: Date.now(), state: structuredClone(this.state) });
  }

  lagged(): RepositoryState {
    this.#forget();
    return this.#past[0]?.state ?? this.state;
  }

  /** Runs work that reads refs and then acts on them, one piece at a time. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => undefined);
    return result;
  }

  #forget(): void {
    const horizon = Date.now() - this.conditions().readLagMs;
    this.#past = this.#past.filter(({ until }) => until > horizon);
  }
}
