import { LOG_LEVELS, type LogLevel } from '@org/telemetry';
import type { Host } from './host.ts';

/** The options that every command has. */
export interface CommonOptions {
  readonly logLevel: unknown;
}

/** Ends the program with status 2, and points to the help. */
export class UsageError extends Error {}

export function logLevelOf({ logLevel }: CommonOptions): LogLevel {
  const word = String(logLevel).toLowerCase().replace('warning', 'warn');
  const level = LOG_LEVELS.find((known) => known === word);
  if (!level) throw new UsageError(`--log-level takes one of ${LOG_LEVELS.join(', ')}.`);
  return level;
}

/** Commands are loaded late, so that `--help` is quick and needs no valid settings. */
export async function onHost(options: CommonOptions, command: (host: Host) => Promise<number>): Promise<number> {
  const logLevel = logLevelOf(options);
  return (await import('./host.ts')).withHost(logLevel, command);
}
