import type { FileHandle } from 'node:fs/promises';

const CHUNK = 256 * 1024;
const LINE_FEED = 0x0a;

export type DatedRecord = Readonly<Record<string, unknown>> & { readonly ts: string };

/** A file's lines, byte for byte with their line feeds, a few at a time. Only the very last may lack its line feed. */
export async function* linesOf(file: FileHandle): AsyncGenerator<Buffer[]> {
  let begun: Buffer[] = [];
  for (let position = 0; ;) {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK), 0, CHUNK, position);
    if (bytesRead === 0) break;
    position += bytesRead;
    const chunk = buffer.subarray(0, bytesRead);
    const lines: Buffer[] = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(LINE_FEED, start) + 1) > 0; start = end) {
      const piece = chunk.subarray(start, end);
      lines.push(begun.length > 0 ? Buffer.concat([...begun, piece]) : piece);
      begun = [];
    }
    if (start < bytesRead) begun.push(chunk.subarray(start));
    yield lines;
  }
  if (begun.length > 0) yield [Buffer.concat(begun)];
}

export function isWhole(line: Buffer): boolean {
  return line.at(-1) === LINE_FEED;
}

/** Gives nothing for a line that is torn, is no record or has no time. Trimming also takes off a BOM. */
export function recordIn(line: string): DatedRecord | undefined {
  try {
    const record = JSON.parse(line.trim()) as DatedRecord;
    return /^[1-8]\d{3}-\d\d-\d\dT/.test(record.ts) && !Number.isNaN(Date.parse(record.ts)) ? record : undefined;
  } catch {
    return undefined;
  }
}
