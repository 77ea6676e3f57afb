import { checkingWrites, failedWith } from '@org/github';
import type { HostFiles } from '../host-files.ts';
import { NotYet } from '../not-yet.ts';

const FILE = 'writes';
/** After this long, a read that lacks our write means that somebody undid it. */
const DEADLINE_MS = 60_000;

/** What a read must show to count as current. */
export interface Expected {
  readonly rev?: number;
  /** The newest issue that we have opened. */
  readonly issue?: number;
  /** With the server's time of the write. */
  readonly label?: { readonly name: string; readonly at: number };
  /** Our newest comment in each conversation. A read that shows it, or a later one, shows all that are left. */
  readonly comments?: { readonly issue?: number; readonly pull?: number };
}

interface Memory {
  readonly expected: Expected;
  readonly at: number;
  /** Whether the last write has had no clear answer. */
  readonly inDoubt: boolean;
}

/** GitHub's reads lag its writes, so the host remembers what it wrote: across passes, and across a crash. */
export class OwnWrites {
  #memory?: Memory;

  constructor(
    private readonly files: HostFiles,
    private readonly settleMs: number,
    private readonly confirmClaim?: () => Promise<void>,
  ) {
    this.#memory = files.read(FILE) as Memory | undefined;
  }

  get expected(): Expected {
    return (this.expiresAt !== undefined && this.#memory?.expected) || {};
  }

  /** When nothing is left to remember, or `undefined` if that is already so. */
  get expiresAt(): number | undefined {
    const at = (this.#memory?.at ?? 0) + Math.max(DEADLINE_MS, this.settleMs);
    return at > Date.now() ? at : undefined;
  }

  /** A write in doubt may still show up, so no read proves its absence until it has had time to. */
  assertSettled(): void {
    const settledAt = this.#memory?.inDoubt ? this.#memory.at + this.settleMs : 0;
    if (settledAt > Date.now()) throw new NotYet('a write had no answer, and may yet show up', settledAt);
  }

  /** Sends one write. `shows` says how later reads will show it. */
  async send<T>(write: () => Promise<T>, shows?: (result: T, before: Expected) => Expected): Promise<T> {
    await this.confirmClaim?.();
    const before = this.expected;
    this.#remember(before, true);
    try {
      // A push has only the check above. A request may wait long in the paced queue, so it is checked again.
      const result = await (this.confirmClaim ? checkingWrites(this.confirmClaim, write) : write());
      this.#remember({ ...before, ...shows?.(result, before) }, false);
      return result;
    } catch (error) {
      this.#remember(before, !failedWith(error, 'refused', 'gone', 'unauthorized', 'rate_limited'));
      throw error;
    }
  }

  expect(shown: Expected): void {
    this.#remember({ ...this.expected, ...shown }, false);
  }

  /** Once a read has shown our comments, one that goes missing was deleted. */
  commentsSeen(): void {
    if (!this.#memory?.expected.comments) return;
    this.#memory = { ...this.#memory, expected: { ...this.#memory.expected, comments: undefined } };
    this.files.write(FILE, this.#memory);
  }

  #remember(expected: Expected, inDoubt: boolean): void {
    this.#memory = { expected, inDoubt, at: Date.now() };
    this.files.write(FILE, this.#memory);
  }
}
