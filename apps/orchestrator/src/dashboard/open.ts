import { listen, type Address, type Dashboard, type DashboardOptions } from '@org/dashboard';
import { addresses } from '../connections.ts';
import type { Host } from '../host.ts';
import { recordPathsIn } from '../records/paths.ts';
import { DASHBOARD_HOSTS, DASHBOARD_TOKEN } from './settings.ts';

type Surroundings = Pick<Host, 'settings' | 'logDirectory' | 'registry' | 'redact'> & {
  readonly log: Pick<Host['log'], 'warn'>;
};

/** Serves a host's files at an address. `more` overrules what the settings say. */
export async function openDashboard(
  { settings, logDirectory, registry, redact, log }: Surroundings,
  address: Address,
  more: Partial<DashboardOptions> = {},
): Promise<Dashboard> {
  const dashboard = await listen({
    address,
    token: settings.get(DASHBOARD_TOKEN),
    hostnames: settings.get(DASHBOARD_HOSTS),
    logDirectory,
    files: recordPathsIn(logDirectory, settings),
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
