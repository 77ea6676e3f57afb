// Turns the JSON at `bytes[from..to)` into a number, without making a string of it where that can be helped.

const [POINT, ZERO, Z] = [0x2e, 0x30, 0x5a];
const FNV_PRIME = 0x01000193;
const UTC_TIME_BYTES = '"2027-01-02T03:04:05Z"'.length;

/** NaN, if it is no number. */
export function numberIn(bytes: Buffer, from: number, to: number): number {
  let digits = 0;
  let scale = 0;
  for (let at = from; at < to; at++) {
    const digit = bytes[at]! - ZERO;
    if (digit >= 0 && digit <= 9) {
      digits = digits * 10 + digit;
      scale *= 10;
    } else if (bytes[at] === POINT) scale = 1;
    else return Number(bytes.toString('latin1', from, to));
  }
  return to > from ? digits / (scale || 1) : NaN;
}

/** Seconds since 1970, or NaN. */
export function timeIn(bytes: Buffer, from: number, to: number): number {
  if (to - from !== UTC_TIME_BYTES || bytes[to - 2] !== Z) {
    return to > from ? Date.parse(bytes.toString('latin1', from + 1, to - 1)) / 1000 : NaN;
  }
  const pair = (at: number): number => (bytes[from + at]! - ZERO) * 10 + bytes[from + at + 1]! - ZERO;
  return Date.UTC(pair(1) * 100 + pair(3), pair(6) - 1, pair(9), pair(12), pair(15), pair(18)) / 1000;
}

/** Tells apart values that are too many to keep, such as session ids. It has 52 bits. */
export function fingerprintOf(bytes: Buffer, from: number, to: number): number {
  return hashOf(bytes, from, to, 1) * 2 ** 22 + (hashOf(bytes, from, to, 0x5bd1e995) >>> 8);
}

/** Has 30 bits, which V8 keeps without a box. */
function hashOf(bytes: Buffer, from: number, to: number, seed: number): number {
  let hash = seed;
  for (let at = from; at < to; at++) hash = Math.imul(hash ^ bytes[at]!, FNV_PRIME);
  return hash >>> 2;
}

/** Numbers the values that recur, such as names and lists of skills. 0 stands for none. */
export class Words {
  readonly values: unknown[] = [undefined];
  readonly #spellings = new Map<number, { readonly spelling: Buffer; readonly id: number }>();
  readonly #ids = new Map([['null', 0]]);

  idIn(bytes: Buffer, from: number, to: number): number {
    if (to <= from) return 0;
    let slot = hashOf(bytes, from, to, 1);
    for (let known; (known = this.#spellings.get(slot)); slot++) {
      const { spelling, id } = known;
      let same = 0;
      while (same < spelling.length && spelling[same] === bytes[from + same]) same++;
      if (same === spelling.length && same === to - from) return id;
    }
    const spelling = Buffer.from(bytes.subarray(from, to));
    const id = this.idOf(parsed(spelling));
    this.#spellings.set(slot, { spelling, id });
    return id;
  }

  idOf(value: unknown): number {
    const json = JSON.stringify(value);
    const id = this.#ids.get(json) ?? this.values.push(value) - 1;
    this.#ids.set(json, id);
    return id;
  }

  /** -1, which no row has, for a value that was never seen. */
  find(value: string): number {
    return this.#ids.get(JSON.stringify(value)) ?? -1;
  }
}

function parsed(json: Buffer): unknown {
  try {
    return JSON.parse(json.toString());
  } catch {
    return null;
  }
}
