// Turns the JSON at `bytes[from..to)` into a number, without making a string of it where that can be helped.
import { hashOf, Spelling, type Chunk } from './spelling.ts';

const [PLUS, POINT, ZERO] = [0x2b, 0x2e, 0x30];
/** Up to the end of the seconds that fit in 32 bits. */
const MONTH_STARTS = Float64Array.from({ length: 136 * 12 }, (_, month) => Date.UTC(1970, month) / 1000);
const BUCKETS = 2 ** 14;
const UTC_TIME_BYTES = '"2027-01-02T03:04:05+00:00"'.length;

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
  const isAsWritten =
    to - from === UTC_TIME_BYTES &&
    pairAt(bytes, to - 6) === 0 &&
    pairAt(bytes, to - 3) === 0 &&
    bytes[to - 7] === PLUS;
  if (!isAsWritten) {
    return to > from ? Date.parse(bytes.toString('latin1', from + 1, to - 1)) / 1000 : NaN;
  }
  const year = pairAt(bytes, from + 1) * 100 + pairAt(bytes, from + 3);
  const month = (year - 1970) * 12 + pairAt(bytes, from + 6) - 1;
  const hours = (pairAt(bytes, from + 9) - 1) * 24 + pairAt(bytes, from + 12);
  return (MONTH_STARTS[month] ?? NaN) + (hours * 60 + pairAt(bytes, from + 15)) * 60 + pairAt(bytes, from + 18);
}

function pairAt(bytes: Buffer, at: number): number {
  return (bytes[at]! - ZERO) * 10 + bytes[at + 1]! - ZERO;
}

/** Tells apart values that are too many to keep, such as session ids. It has 52 bits. */
export function fingerprintOf(chunk: Chunk, from: number, to: number): number {
  return (hashOf(chunk, from, to, 1) >>> 12) * 2 ** 32 + (hashOf(chunk, from, to, 0x3c6ef372) >>> 0);
}

/** Numbers the values that recur, such as names and lists of skills. 0 stands for none. */
export class Words {
  readonly values: unknown[] = [undefined];
  readonly #buckets = Array.from<{ spelling: Spelling; id: number }[] | undefined>({ length: BUCKETS });
  readonly #ids = new Map([['null', 0]]);

  idIn(chunk: Chunk, from: number, to: number): number {
    if (to <= from) return 0;
    const bucket = (this.#buckets[hashOf(chunk, from, to, 1) & (BUCKETS - 1)] ??= []);
    for (let place = 0; place < bucket.length; place++) {
      const { spelling, id } = bucket[place]!;
      if (spelling.length === to - from && spelling.isAt(chunk.view, from)) return id;
    }
    const id = this.idOf(parsed(chunk.bytes.subarray(from, to)));
    bucket.push({ spelling: new Spelling(chunk, from, to), id });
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
