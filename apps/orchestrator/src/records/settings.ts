import { unescape } from 'node:querystring';
import { parsedBy, setting, type Setting } from '@org/config';
import { secretsIn } from '@org/processes';
import { sinkPath } from '../setting-kinds.ts';

function retention(name: string, what: string): Setting<number> {
  const parse = (text: string): number => {
    if (!/^-?\d+$/.test(text)) throw new Error('that is not a whole number');
    return Number(text);
  };
  const meaning = `Days for which ${what} are kept. 0 keeps them all.`;
  return { name, meaning, fallback: '90', expects: 'a number of days, or 0 to keep all', schema: parsedBy(parse) };
}

export const TRAJECTORY_LOG_PATH = sinkPath(
  'TRAJECTORY_LOG_PATH',
  'off',
  'off',
  "The log of each run's prompt, steps and answer. `on` is `trajectories.jsonl` in `LOG_DIR`.",
);
export const ANALYTICS_RETENTION_DAYS = retention('ANALYTICS_RETENTION_DAYS', 'analytics records');
export const TRAJECTORY_RETENTION_DAYS = retention('TRAJECTORY_RETENTION_DAYS', 'trajectories');

/** Checked by the one command that uses it, so that a mistake in it keeps no daemon from starting. */
export const ANALYTICS_DB_URL: Setting<string | undefined> = {
  ...setting.optional(
    setting.text('ANALYTICS_DB_URL', '', 'The `postgresql://` address that `analytics sync` loads into.'),
    'none',
  ),
  secret: true,
};

export const recordsSettings: readonly Setting[] = [
  TRAJECTORY_LOG_PATH,
  ANALYTICS_RETENTION_DAYS,
  TRAJECTORY_RETENTION_DAYS,
  ANALYTICS_DB_URL,
];

/** A database address's password, as it is written there and as it is meant. */
export function secretsOfDatabase(address = ''): string[] {
  const written = [/:\/\/[^:/]*:(.+)@/, /\bpassword=([^&\s]+)/].flatMap((place) => place.exec(address)?.[1] ?? []);
  const passwords = written.flatMap((password) => [password, unescape(password)]);
  return passwords.flatMap((PASSWORD) => secretsIn({ PASSWORD }, () => false));
}
