import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

const LARGEST_FILE = 2 ** 20;
const GAP = 'gap';

/** A line of an issue's live file, which holds its latest agent run. Texts are redacted and cut. */
export type LiveLine = { readonly ts: string } & (
  | { readonly kind: 'start'; readonly role: string; readonly backend: string; readonly stage: string }
  | { readonly kind: 'end'; readonly exit_code: number; readonly outcome?: string }
  | {
      readonly kind: 'tool_call' | 'tool_result' | 'assistant_message' | 'user_message' | 'unsupported_item';
      readonly name?: string;
      readonly content: string;
    }
);

/** A JSONL file, which each run replaces by a new one (a new inode) and then appends to. */
export function livePath(logDirectory: string, repo: string, issue: number): string {
  return join(logDirectory, 'live', `${encodeURIComponent(repo)}@${issue}.jsonl`);
}

/** Whether a line stands for the steps that a full file has dropped. */
export function isGap(line: LiveLine | undefined): boolean {
  return line?.kind === 'unsupported_item' && line.name === GAP;
}

/** Writes one run's live file. When that is full it begins again, as a new file, so the latest steps are always there. */
export class LiveFile {
  #opening = '';
  #size = 0;

  constructor(private readonly path: string) {}

  add(line: LiveLine): void {
    const text = `${JSON.stringify(line)}\n`;
    if (line.kind === 'start') this.#begin((this.#opening = text));
    else if (this.#size < LARGEST_FILE || line.kind === 'end') {
      appendFileSync(this.path, text, { mode: 0o600 });
      this.#size += Buffer.byteLength(text);
    } else {
      const gap: LiveLine = {
        ts: line.ts,
        kind: 'unsupported_item',
        name: GAP,
        content: 'Earlier steps are left out.',
      };
      this.#begin(`${this.#opening}${JSON.stringify(gap)}\n${text}`);
    }
  }

  #begin(text: string): void {
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(this.path, text, { mode: 0o600, fsync: false });
    this.#size = Buffer.byteLength(text);
  }
}
