import type { Sink } from './blobs.ts';

/** Git's own test: a file is binary if a NUL comes this early. */
const SNIFFED_BYTES = 8000;
const NEWLINE = 10;
const BUCKET_BITS = 21;

/**
 * Counts the lines that a file gains, in fixed memory, where it is too large to diff. Lines are tallied by hash, and
 * those in both versions cancel out. The count is exact for a new file. For a changed one it never exceeds a diff's,
 * and is short of it where lines only moved, or where so many changed that their hashes meet.
 */
export class LineTally {
  #growth = 0;
  /** Only where there are old lines to cancel. Pairs of neighbours show reordering, which single lines cannot. */
  #buckets?: { readonly lines: Int32Array; readonly pairs: Int32Array };

  /** A `seed` that depends on the content keeps anyone from writing lines that are sure to cancel. */
  constructor(private readonly seed: number) {}

  /** Takes the old version, if there is one. It has to come first. */
  before(): Sink {
    return ifText(() => {
      this.#buckets = { lines: new Int32Array(2 ** BUCKET_BITS), pairs: new Int32Array(2 ** BUCKET_BITS) };
      return this.#lines(-1);
    });
  }

  /** Takes the new version, and reports at its end unless it is binary. */
  after(report: (added: number) => void): Sink {
    return ifText(() => this.#lines(1, () => report(this.#added())));
  }

  #added(): number {
    if (!this.#buckets) return this.#growth;
    // An added line makes at most two new pairs and a removed line one, and removed = added - growth.
    const byOrder = Math.ceil((surplus(this.#buckets.pairs) + this.#growth) / 3);
    return Math.max(surplus(this.#buckets.lines), byOrder);
  }

  #lines(sign: 1 | -1, onEnd?: () => void): Sink {
    const { seed } = this;
    let partial = seed;
    let previous = 0;
    let isOpen = false;
    const tally = (line: number): void => {
      this.#growth += sign;
      if (!this.#buckets) return;
      bump(this.#buckets.lines, line, sign);
      bump(this.#buckets.pairs, mixed(mixed(seed, previous), line), sign);
      previous = line;
    };
    return {
      write(bytes: Buffer): void {
        let hash = partial;
        for (let at = 0; at < bytes.length; at++) {
          const byte = bytes[at] ?? 0;
          hash = mixed(hash, byte);
          if (byte !== NEWLINE) continue;
          tally(hash);
          hash = seed;
        }
        partial = hash;
        if (bytes.length > 0) isOpen = bytes.at(-1) !== NEWLINE;
      },
      end(): void {
        if (isOpen) tally(partial);
        onEnd?.();
      },
    };
  }
}

/** Opens a sink for the content once it proves to be text, and drops it otherwise. */
function ifText(open: () => Sink): Sink {
  let head: Buffer | undefined = Buffer.alloc(0);
  let text: Sink | undefined;
  const decide = (start: Buffer): void => {
    head = undefined;
    if (start.subarray(0, SNIFFED_BYTES).includes(0)) return;
    text = open();
    text.write(start);
  };
  return {
    write(bytes: Buffer): void {
      if (!head) return text?.write(bytes);
      head = Buffer.concat([head, bytes]);
      if (head.length >= SNIFFED_BYTES) decide(head);
    },
    end(): void {
      if (head) decide(head);
      text?.end();
    },
  };
}

function mixed(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e37_79b1);
  return product ^ (product >>> 15);
}

function bump(buckets: Int32Array, hash: number, by: number): void {
  const index = hash >>> (32 - BUCKET_BITS);
  buckets[index] = (buckets[index] ?? 0) + by;
}

function surplus(buckets: Int32Array): number {
  return buckets.reduce((sum, count) => sum + Math.max(count, 0), 0);
}
