import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Agents can reach loopback, but their sandbox hides the log folder. So a key that is kept there shuts them out. */
export function keyIn(logDirectory: string): string {
  const path = join(logDirectory, 'dashboard.key');
  mkdirSync(logDirectory, { recursive: true });
  const firstWord = (): string | undefined => /\S+/.exec(readFileSync(path, 'utf8'))?.[0];
  // Appending makes the file private from the start, and two first starts agree on whichever line came first.
  appendFileSync(path, '', { mode: 0o600 });
  if (!firstWord()) appendFileSync(path, `${randomBytes(24).toString('base64url')}\n`);
  return firstWord() ?? keyIn(logDirectory);
}
