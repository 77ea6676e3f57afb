/** Bytes of a file, with a view that reads four at a time. */
export interface Chunk {
  readonly bytes: Buffer;
  readonly view: DataView;
}

export function chunkOf(bytes: Buffer): Chunk {
  return { bytes, view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length) };
}

/** Bytes that have been seen once, kept so that they are quickly known again. */
export class Spelling {
  readonly length: number;
  /** The last of them overlaps the one before, unless the length divides by four. Under four, they are single bytes. */
  readonly #quads: number[] = [];

  constructor({ bytes, view }: Chunk, from: number, to: number) {
    this.length = to - from;
    if (this.length < 4) this.#quads.push(...bytes.subarray(from, to));
    else for (let at = from; at < to; at += 4) this.#quads.push(view.getInt32(Math.min(at, to - 4), true));
  }

  /** The chunk must have `length` bytes from there on. */
  isAt(view: DataView, from: number): boolean {
    const quads = this.#quads;
    if (this.length < 4) {
      for (let at = 0; at < quads.length; at++) if (quads[at] !== view.getUint8(from + at)) return false;
      return true;
    }
    const last = quads.length - 1;
    for (let quad = 0; quad < last; quad++) if (quads[quad] !== view.getInt32(from + 4 * quad, true)) return false;
    return quads[last] === view.getInt32(from + this.length - 4, true);
  }
}

export function hashOf({ bytes, view }: Chunk, from: number, to: number, seed: number): number {
  let hash = seed;
  let at = from;
  for (; at + 4 <= to; at += 4) hash = mixed(hash ^ view.getInt32(at, true));
  for (; at < to; at++) hash = mixed(hash ^ bytes[at]!);
  return hash;
}

function mixed(bits: number): number {
  const product = Math.imul(bits, 0x5bd1e995);
  return product ^ (product >>> 15);
}
