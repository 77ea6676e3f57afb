import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { readEnvFile, Settings, type Problem } from '@org/config';
import { LOG_DIR, REPO_SETTINGS_DIR, SKIP_DOTENV } from './settings.ts';

export interface Environment {
  /** Holds `.env` and, by default, the logs: a source checkout's own root, or else the user's config folder. */
  readonly home: string;
  readonly settings: Settings;
  /** The file, and the names that it sets. */
  readonly path: string;
  readonly names: readonly string[];
  readonly warnings: readonly string[];
  readonly problems: readonly Problem[];
  /** Further paths that agents must not see. */
  readonly hidden?: readonly string[];
  /** The command that starts a daemon with these settings. */
  readonly startedBy: 'serve' | 'local';
}

/** The process environment laid over the `.env` file. The working directory's `.env` is never read. */
export function loadEnvironment(): Environment {
  // The bundle lives in `dist`, one level below the package's root.
  const root = resolve(import.meta.dirname, '..');
  const home = existsSync(join(root, 'nx.json')) ? root : join(homedir(), '.config', 'orchestrator');
  const path = join(home, '.env');
  const skipped = new Settings(process.env).ifValid(SKIP_DOTENV) === true || !existsSync(path);
  const { variables, warnings, problems } = skipped ? { variables: {}, warnings: [], problems: [] } : readEnvFile(path);
  const settings = new Settings({ ...variables, ...process.env });
  return { home, settings, path, names: Object.keys(variables), warnings, problems, startedBy: 'serve' };
}

export function logDirectoryOf({ home, settings }: Pick<Environment, 'home' | 'settings'>): string {
  return settings.get(LOG_DIR) ?? join(home, 'logs');
}

export function repoSettingsDirectoryOf({ home, settings }: Pick<Environment, 'home' | 'settings'>): string {
  return settings.get(REPO_SETTINGS_DIR) ?? join(home, 'repos');
}
