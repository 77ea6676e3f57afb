import { nameOf, type IssueKey, type Pass } from '@org/scheduler';

const MOST_AT_ONCE = 16;

/**
 * Bounds the passes that are reading and writing, so that a thousand issues at a start neither use up the host nor make
 * each other's readings stale. News goes before routine looks. A pass that gets a slot counts among the slots instead.
 */
export class Admission {
  readonly #routine = new Set<string>();
  readonly #waiting = new Map<string, () => void>();
  #admitted = 0;

  /** Says why an issue is about to be hinted. */
  expect(key: IssueKey, reason: 'news' | 'routine'): void {
    const name = nameOf(key);
    if (reason === 'news') this.#routine.delete(name);
    else if (!this.#waiting.has(name)) this.#routine.add(name);
  }

  around(pass: Pass): Pass {
    return async (key, turn) => {
      await this.#enter(nameOf(key));
      let isInside = true;
      const leave = (): void => {
        if (isInside) this.#leave();
        isInside = false;
      };
      const takeSlot: typeof turn.takeSlot = async (need) => {
        const granted = await turn.takeSlot(need);
        if (granted) leave();
        return granted;
      };
      try {
        if (turn.signal.aborted) return { kind: 'rest' };
        const { signal, fleet } = turn;
        return await pass(key, { signal, fleet, takeSlot, releaseSlot: () => turn.releaseSlot() });
      } finally {
        leave();
      }
    };
  }

  async #enter(name: string): Promise<void> {
    if (this.#admitted < MOST_AT_ONCE) this.#admitted++;
    else await new Promise<void>((resolve) => this.#waiting.set(name, resolve));
    this.#routine.delete(name);
  }

  #leave(): void {
    const names = [...this.#waiting.keys()];
    const next = names.find((name) => !this.#routine.has(name)) ?? names[0];
    if (next === undefined) return void this.#admitted--;
    this.#waiting.get(next)?.();
    this.#waiting.delete(next);
  }
}
