import type { CAC } from 'cac';
import { UsageError } from '../command-line.ts';

interface Options {
  readonly logPath?: unknown;
  readonly dbUrl?: unknown;
}

export function recordsCommands(cli: CAC): void {
  cli
    .command('analytics <sync>', 'Load the analytics log into PostgreSQL')
    .usage('analytics sync [options]')
    .option('--log-path <path>', 'The file to load, in place of ANALYTICS_LOG_PATH')
    .option('--db-url <url>', 'The database, in place of ANALYTICS_DB_URL')
    .action(async (action: unknown, { logPath, dbUrl }: Options) => {
      if (action !== 'sync') throw new UsageError('The only analytics command is "analytics sync".');
      const { syncCommand } = await import('./sync.ts');
      return syncCommand(
        textOf(logPath, '--log-path takes one path. Write a name that is a number as ./name.'),
        textOf(dbUrl, '--db-url takes one postgresql:// address.'),
      );
    });
}

/** The parser turns an empty or numeric value into a number, and a repeated option into a list. */
function textOf(value: unknown, complaint: string): string | undefined {
  if (value === undefined || typeof value === 'string') return value;
  throw new UsageError(complaint);
}
