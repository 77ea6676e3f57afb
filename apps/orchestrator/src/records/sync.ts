import { statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { redactor } from '@org/telemetry';
import { syncToPostgres, type Synced } from '@org/telemetry/postgres';
import { loadEnvironment } from '../environment.ts';
import { mendFirst } from '../refusals.ts';
import { expandPath } from '../setting-kinds.ts';
import { recordPaths } from './paths.ts';
import { ANALYTICS_DB_URL, secretsOfDatabase } from './settings.ts';

const CHECK_ADDRESS = 'Check the address and its login, and that the server is running.';
const ENCODE = 'Write it as postgresql://user:password@host/database, with a / ? or # in the password percent-encoded.';
const OTHER_TABLE = 'The table analytics_events was made by something else. Rename it, or use another database.';

/** By the code of PostgreSQL's error, or Node's. */
const FIXES: Readonly<Record<string, string>> = {
  '42703': OTHER_TABLE,
  '42P10': OTHER_TABLE,
  '42501': 'The user needs the rights to read and insert into analytics_events, and at first to create it.',
  '3D000': 'Create the database first.',
  ERR_INVALID_URL: ENCODE,
};

/** `orchestrator analytics sync`. It needs no setting of GitHub's, and no daemon. */
export async function syncCommand(logPath: string | undefined, dbUrl: string | undefined): Promise<number> {
  const environment = loadEnvironment();
  mendFirst(environment.problems);

  const address = dbUrl ?? environment.settings.get(ANALYTICS_DB_URL);
  if (address === undefined) throw new Error('No database is named. Set ANALYTICS_DB_URL, or give --db-url.');
  // A bare / ? or # would end the login early, and part of the password would be taken for a host or a database.
  if (!/^postgres(ql)?:\/\/([^/?#]*@)?[^@?]*(\?[^@]*)?$/.test(address))
    throw new Error(`The database's address cannot be read. ${ENCODE}`);

  const path = logPath === undefined ? recordPaths(environment).analytics : expandPath(logPath);
  if (path === undefined) throw new Error('ANALYTICS_LOG_PATH is off. Switch it on, or give --log-path.');
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new Error(`There is no file ${path}. The daemon makes it as it works; --log-path names another.`);

  const file = await open(path);
  try {
    process.stdout.write(summaryOf(await syncToPostgres(file, address), path));
    return 0;
  } catch (error) {
    const { message, code = '' } = error as NodeJS.ErrnoException;
    const text = `The sync failed: ${message || code}. ${FIXES[code] ?? CHECK_ADDRESS}`;
    throw new Error(redactor(secretsOfDatabase(address))(text), { cause: error });
  } finally {
    await file.close();
  }
}

function summaryOf({ added, known, unreadable, firstUnreadable }: Synced, path: string): string {
  const skipped = unreadable > 0 ? `, ${unreadable} unreadable (the first is line ${firstUnreadable})` : '';
  return `${path}: ${added} added, ${known} there already${skipped}.\n`;
}
