const [SPACE, QUOTE, COMMA, COLON, BACKSLASH] = [0x20, 0x22, 0x2c, 0x3a, 0x5c];
const [OPEN_LIST, CLOSE_LIST, OPEN, CLOSE] = [0x5b, 0x5d, 0x7b, 0x7d];
const [DEAD_END, ROOT] = [0, 1];

/**
 * Finds where some members of a one-line JSON object are, and builds nothing. On a million records `JSON.parse` takes
 * longer than a person should wait. It checks the object's outline, which is what a torn line breaks.
 */
export class Skimmer {
  /** Where the value of each wanted key starts and ends, in the order of the keys. One that is absent ends at 0. */
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** The keys as a trie, with 256 branches to a node. */
  readonly #branches: Uint16Array;
  readonly #keyAt: Int8Array;

  constructor(keys: readonly string[]) {
    const most = keys.join('').length + 2;
    this.starts = new Int32Array(keys.length);
    this.ends = new Int32Array(keys.length);
    this.#branches = new Uint16Array(most * 256);
    this.#keyAt = new Int8Array(most).fill(-1);
    let last = ROOT;
    for (const [index, key] of keys.entries()) {
      const leaf = Buffer.from(key).reduce((node, byte) => (this.#branches[node * 256 + byte] ||= ++last), ROOT);
      this.#keyAt[leaf] = index;
    }
  }

  /** Whether `bytes[from..to)` is one whole object. */
  skim(bytes: Uint8Array, from: number, to: number): boolean {
    const { starts, ends } = this;
    const branches = this.#branches;
    ends.fill(0);
    let at = pastSpace(bytes, from, to);
    if (bytes[at] !== OPEN) return false;
    do {
      at = pastSpace(bytes, at + 1, to);
      if (bytes[at] !== QUOTE) return false;
      let node = ROOT;
      const keyStart = at++;
      for (; node !== DEAD_END && at < to && bytes[at] !== QUOTE; at++) node = branches[node * 256 + bytes[at]!]!;
      at = pastSpace(bytes, node === DEAD_END ? pastString(bytes, keyStart, to) : at + 1, to);
      if (at >= to || bytes[at] !== COLON) return false;

      const start = pastSpace(bytes, at + 1, to);
      const end = pastValue(bytes, start, to);
      if (end === start || end >= to) return false;
      const key = this.#keyAt[node]!;
      if (key >= 0) {
        starts[key] = start;
        ends[key] = end;
      }
      at = pastSpace(bytes, end, to);
    } while (at < to && bytes[at] === COMMA);
    return at < to && bytes[at] === CLOSE && pastSpace(bytes, at + 1, to) === to;
  }
}

function pastSpace(bytes: Uint8Array, from: number, to: number): number {
  let at = from;
  while (at < to && bytes[at]! <= SPACE) at++;
  return at;
}

function pastString(bytes: Uint8Array, from: number, to: number): number {
  for (let at = from + 1; at < to; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) return at + 1;
    if (byte === BACKSLASH) at++;
  }
  return to;
}

function pastValue(bytes: Uint8Array, from: number, to: number): number {
  const first = bytes[from];
  if (first === QUOTE) return pastString(bytes, from, to);
  if (first === OPEN || first === OPEN_LIST) return pastNested(bytes, from, to);
  let at = from;
  // Numbers, true, false and null are all spelt with the bytes between the quote and the brace, but for the comma.
  for (let byte = first!; at < to && byte > QUOTE && byte < OPEN && byte !== COMMA;) byte = bytes[++at]!;
  return at;
}

function pastNested(bytes: Uint8Array, from: number, to: number): number {
  for (let at = from, depth = 0; at < to; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) at = pastString(bytes, at, to) - 1;
    else if (byte === OPEN || byte === OPEN_LIST) depth++;
    else if ((byte === CLOSE || byte === CLOSE_LIST) && --depth === 0) return at + 1;
  }
  return to;
}
