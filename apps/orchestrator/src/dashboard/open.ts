import { listen, type Address, type Dashboard, type DashboardOptions } from '@org/dashboard';
import { addresses } from '../connections.ts';
import type { Host } from '../host.ts';
import { recordPaths } from '../records/paths.ts';
import { DASHBOARD_HOSTS, DASHBOARD_TOKEN } from './settings.ts';

type Surroundings = Pick<Host, 'home' | 'settings' | 'registry' | 'redact'> & {
  readonly log: Pick<Host['log'], 'warn'>;
};

/** Serves a host's files at an address. `more` overrules what the settings say. */
export async function openDashboard(
  { home, settings, registry, redact, log }: Surroundings,
  address: Address,
  more: Partial<DashboardOptions> = {},
): Promise<Dashboard> {
  const { logDirectory, ...files } = recordPaths({ home, settings });
  const dashboard = await listen({
    address,
    token: settings.get(DASHBOARD_TOKEN),
    hostnames: settings.get(DASHBOARD_HOSTS),
    logDirectory,
    files,
    dist: import.meta.dirname,
    forgeUrl: more.local ? undefined : addresses(settings).serverUrl,
    stages: registry.stages.map(({ name }) => name),
    redact,
    warn: log.warn,
    ...more,
  });
  redact.learn(dashboard.key);
  return dashboard;
}
