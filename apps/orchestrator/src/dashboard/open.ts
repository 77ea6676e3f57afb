import { join } from 'node:path';
import { listen, type Address, type Dashboard, type DashboardOptions } from '@org/dashboard';
import { addresses } from '../connections.ts';
import type { Host } from '../host.ts';
import { ANALYTICS_LOG_PATH, EVENT_LOG_PATH } from '../settings.ts';
import { DASHBOARD_HOSTS, DASHBOARD_TOKEN } from './settings.ts';

type Surroundings = Pick<Host, 'settings' | 'logDirectory' | 'registry' | 'redact'> & {
  readonly log: Pick<Host['log'], 'warn'>;
};

/** Serves a host's files at an address. `more` overrules what the settings say. */
export function openDashboard(
  { settings, logDirectory, registry, redact, log }: Surroundings,
  address: Address,
  more: Partial<DashboardOptions> = {},
): Promise<Dashboard> {
  const file = (path: string | boolean, name: string): string | undefined =>
    path === true ? join(logDirectory, name) : path || undefined;
  return listen({
    address,
    token: settings.get(DASHBOARD_TOKEN),
    hostnames: settings.get(DASHBOARD_HOSTS),
    logDirectory,
    files: {
      analytics: file(settings.get(ANALYTICS_LOG_PATH), 'analytics.jsonl'),
      audit: file(settings.get(EVENT_LOG_PATH), 'events.jsonl'),
    },
    dist: import.meta.dirname,
    forgeUrl: more.local ? undefined : addresses(settings).serverUrl,
    stages: registry.stages.map(({ name }) => name),
    redact,
    warn: log.warn,
    ...more,
  });
}
