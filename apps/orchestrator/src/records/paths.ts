import { join } from 'node:path';
import { logDirectoryOf, type Environment } from '../environment.ts';
import { ANALYTICS_LOG_PATH, EVENT_LOG_PATH } from '../settings.ts';
import { TRAJECTORY_LOG_PATH } from './settings.ts';

/** A file that is switched off has no path. One that has may not exist yet. */
export interface RecordPaths {
  readonly logDirectory: string;
  readonly audit?: string;
  readonly analytics?: string;
  readonly trajectories?: string;
}

/** Where the records are. It starts nothing, and needs no setting of GitHub's. */
export function recordPaths({ home, settings }: Pick<Environment, 'home' | 'settings'>): RecordPaths {
  const logDirectory = logDirectoryOf({ home, settings });
  const pathOf = (choice: string | boolean, name: string): string | undefined =>
    choice === true ? join(logDirectory, name) : choice || undefined;
  return {
    logDirectory,
    audit: pathOf(settings.get(EVENT_LOG_PATH), 'events.jsonl'),
    analytics: pathOf(settings.get(ANALYTICS_LOG_PATH), 'analytics.jsonl'),
    trajectories: pathOf(settings.get(TRAJECTORY_LOG_PATH), 'trajectories.jsonl'),
  };
}
