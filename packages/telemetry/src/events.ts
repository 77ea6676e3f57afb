import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Redact } from './redact.ts';

/** Appends records to a JSONL file, with keys sorted and nulls dropped. Throws if it cannot. */
export function jsonlWriter(path: string, redact: Redact): (record: Readonly<Record<string, unknown>>) => void {
  return (record) => {
    const members = Object.entries(record).filter(([, value]) => value !== null && value !== undefined);
    const sorted = Object.fromEntries(members.toSorted(([a], [b]) => (a < b ? -1 : 1)));
    // Value by value, since a secret made of digits would otherwise break a number, and with it the line.
    const line = JSON.stringify(sorted, (_, value: unknown) => (typeof value === 'string' ? redact(value) : value));
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, `${line}\n`);
  };
}
