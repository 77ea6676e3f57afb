import { closeSync, fstatSync, openSync, readFileSync, statSync } from 'node:fs';
import { isGap, type LiveLine } from '@org/telemetry';

const LINE_FEED = 10;

/** Reads what is new in a live file, through its replacements. */
export class LiveTail {
  /** Held open, so that the end of a replaced file is still read, and its inode is not used again. */
  #file?: number;
  #unfinished = Buffer.alloc(0);
  #runStart?: string;

  constructor(private readonly path: string) {}

  read(): LiveLine[] {
    // Looked at first, so that nothing can be added to the old file after its last reading.
    const inode = statSync(this.path, { throwIfNoEntry: false })?.ino;
    const lines = this.#rest();
    if (inode === undefined || (this.#file !== undefined && fstatSync(this.#file).ino === inode)) return lines;

    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = openSync(this.path, 'r');
    this.#unfinished = Buffer.alloc(0);
    const fresh = this.#rest();
    // A full file goes on in a new one, which repeats the start and notes a gap that we have not had.
    const goesOn = fresh[0]?.ts === this.#runStart && isGap(fresh[1]);
    this.#runStart = fresh[0]?.ts;
    return [...lines, ...fresh.slice(goesOn ? 2 : 0)];
  }

  #rest(): LiveLine[] {
    if (this.#file === undefined) return [];
    const bytes = Buffer.concat([this.#unfinished, readFileSync(this.#file)]);
    const end = bytes.lastIndexOf(LINE_FEED) + 1;
    this.#unfinished = bytes.subarray(end);
    return bytes.toString('utf8', 0, end).split('\n').flatMap(parsed);
  }
}

function parsed(line: string): LiveLine[] {
  try {
    return [JSON.parse(line) as LiveLine];
  } catch {
    return [];
  }
}
