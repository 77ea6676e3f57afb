import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { FORMAT_VERSION, stored, versioned, type Stored } from './format.ts';

/** A store that cannot be opened. Nothing in it has been changed. */
export class StoreError extends Error {
  constructor(
    readonly kind: 'newer' | 'damaged',
    message: string,
  ) {
    super(message);
  }
}

export function readDataFile(directory: string): Stored {
  const path = pathIn(directory);
  const data = jsonIn(path);
  const { version } = parsed(versioned, data, path);
  if (version > FORMAT_VERSION) {
    throw new StoreError('newer', `${path} has format ${version}, and this release reads up to ${FORMAT_VERSION}.`);
  }
  return parsed(stored, data, path);
}

/** Synced and then renamed into place, so a kill leaves the old file or the new one. */
export function writeDataFile(directory: string, { site: { users, lastIds }, repositories }: Stored): void {
  const data = { version: FORMAT_VERSION, site: { users, lastIds }, repositories };
  writeFileAtomic.sync(pathIn(directory), JSON.stringify(data), { mode: 0o600 });
}

function pathIn(directory: string): string {
  return join(directory, 'forge.json');
}

function jsonIn(path: string): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)));
  } catch (error) {
    throw new StoreError('damaged', `${path} cannot be read: ${(error as Error).message}.`);
  }
}

function parsed<T>(schema: v.GenericSchema<unknown, T>, data: unknown, path: string): T {
  const result = v.safeParse(schema, data, { abortEarly: true });
  if (result.success) return result.output;
  const place = v.getDotPath(result.issues[0]) ?? 'the top';
  throw new StoreError('damaged', `${path} is damaged: the value at ${place} is missing or of the wrong kind.`);
}
