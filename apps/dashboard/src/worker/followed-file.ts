import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { chunkOf, type Chunk } from './spelling.ts';

const NEWLINE = 0x0a;
const BOM = Buffer.from('\uFEFF');
const CHUNK_BYTES = 2 ** 18;
const SEAM_BYTES = 256;

/** Is given each line once, in order. */
export interface LineIndex {
  /** The line is the bytes `from..to`, which are only lent, and `offset` is its place in the file. */
  add(chunk: Chunk, from: number, to: number, offset: number): void;
}

/** Reads the bytes at a place in the file, as text. */
export type ReadBack = (offset: number, size: number) => string;

/** Keeps an index of a JSONL file up to date, reading only what was appended unless the file was replaced. */
export class FollowedFile<Index extends LineIndex> {
  #index: Index;
  /** Held open, so that offsets stay true and no later file can get this one's inode. */
  #fd: number | undefined;
  #offset = 0;
  /** The last bytes read, which tell a file that was rewritten in place. */
  #seam: Buffer = Buffer.alloc(0);

  constructor(
    private readonly path: string | undefined,
    private readonly newIndex: (readBack: ReadBack) => Index,
  ) {
    this.#index = this.#restart();
  }

  /** A last line with no end is left for later, since it may be being written. */
  current(): Index {
    const stats = this.path === undefined ? undefined : statSync(this.path, { throwIfNoEntry: false });
    if (this.#fd !== undefined) {
      const isSame = fstatSync(this.#fd).ino === stats?.ino && this.#seam.equals(this.#lastBytes());
      if (!isSame) this.#index = this.#restart();
    }
    if (this.path === undefined || !stats) return this.#index;
    if (!stats.isFile()) throw new Error(`${this.path} is not a file, so its records cannot be read.`);

    this.#fd ??= openSync(this.path, 'r');
    for (let room = Buffer.allocUnsafe(CHUNK_BYTES); this.#offset < stats.size;) {
      const bytes = this.#read(this.#offset, room);
      const taken = this.#addLines(bytes);
      this.#offset += taken;
      if (bytes.length < room.length) break;
      if (taken === 0) room = Buffer.allocUnsafe(room.length * 2);
    }
    this.#seam = this.#lastBytes();
    return this.#index;
  }

  #addLines(bytes: Buffer): number {
    const chunk = chunkOf(bytes);
    let from = this.#offset === 0 && BOM.equals(bytes.subarray(0, BOM.length)) ? BOM.length : 0;
    for (let to = bytes.indexOf(NEWLINE); to >= 0; to = bytes.indexOf(NEWLINE, from)) {
      // A blank line may still have its carriage return.
      if (to - from > 1) this.#index.add(chunk, from, to, this.#offset + from);
      from = to + 1;
    }
    return from;
  }

  #restart(): Index {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
    this.#offset = 0;
    return this.newIndex((offset, size) => this.#read(offset, Buffer.allocUnsafe(size)).toString());
  }

  #lastBytes(): Buffer {
    const size = Math.min(SEAM_BYTES, this.#offset);
    return this.#read(this.#offset - size, Buffer.allocUnsafe(size));
  }

  #read(offset: number, room: Buffer): Buffer {
    return room.subarray(0, this.#fd === undefined ? 0 : readSync(this.#fd, room, 0, room.length, offset));
  }
}
