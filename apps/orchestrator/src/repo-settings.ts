import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readEnvFile, Settings, type Problem } from '@org/config';
import { MAX_COST_PER_DAY_USD } from '@org/engine';
import { repoSettingsDirectoryOf, type Environment } from './environment.ts';
import { hostSettings } from './host-settings.ts';
import * as host from './settings.ts';

const PER_REPOSITORY = [host.MAX_PARALLEL_PER_REPO, host.AGENT_GIT_NAME, host.AGENT_GIT_EMAIL] as readonly unknown[];
const HOST_WIDE = [...hostSettings, MAX_COST_PER_DAY_USD].filter((one) => !PER_REPOSITORY.includes(one));

export interface RepoSettings {
  readonly settings: Settings;
  /** The file that they came from, if the repository has one. */
  readonly path?: string;
  readonly names: readonly string[];
  readonly warnings: readonly string[];
  readonly problems: readonly Problem[];
}

/** The host's settings under those of one repository. The file is the operator's, and never comes from a branch. */
export function settingsFor(slug: string, environment: Environment): RepoSettings {
  const { settings } = environment;
  const path = settingsPathOf(slug, environment);
  if (!existsSync(path)) return { settings, names: [], warnings: [], problems: [] };

  const { variables, warnings, problems } = readEnvFile(path);
  const misplaced = HOST_WIDE.filter(({ name }) => name in variables).map(({ name }) => ({
    what: `${path}: ${name} applies to the whole host.`,
    fix: 'Set it in .env or in the environment.',
  }));
  const layered = new Settings({ ...settings.variables, ...variables });
  return { settings: layered, path, names: Object.keys(variables), warnings, problems: [...problems, ...misplaced] };
}

export function settingsPathOf(slug: string, environment: Environment): string {
  return join(repoSettingsDirectoryOf(environment), `${slug}.env`);
}
