import { open } from 'node:fs/promises';
import type { LiveLine } from '@org/telemetry';
import type { LiveAnswer } from '../answers.ts';
import { parseFields } from '../fields.ts';

const MOST_BYTES = 512 * 1024;

/** The whole lines that a live file has gained since an earlier answer, or else its end. */
export async function liveSince(path: string, since: { run?: string; offset?: number }): Promise<LiveAnswer> {
  const file = await open(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!file) return { lines: [], offset: 0, skipped: false };
  try {
    const { ino, birthtimeMs, size } = await file.stat();
    // An inode's number alone comes round again.
    const run = `${ino}-${birthtimeMs}`;
    const { offset = 0 } = since;
    const wanted = run === since.run && offset <= size ? offset : 0;
    const from = Math.max(wanted, size - MOST_BYTES);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(size - from), 0, size - from, from);
    const whole = buffer.subarray(0, buffer.subarray(0, bytesRead).lastIndexOf('\n') + 1);
    const lines = String(whole)
      .split('\n')
      .flatMap((line) => parseFields(line) ?? []);
    return { run, lines: lines as LiveLine[], offset: from + whole.length, skipped: from > wanted };
  } finally {
    await file.close();
  }
}
