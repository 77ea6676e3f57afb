import type { Host } from '../host.ts';
import { openDashboard } from './open.ts';
import { DASHBOARD_ADDRESS } from './settings.ts';

/** Serves the dashboard, the health check and the metrics, until the host stops. */
export async function serveBesideDaemon(host: Host): Promise<void> {
  const address = host.settings.get(DASHBOARD_ADDRESS);
  if (!address) return;
  const log = host.log.channel('dashboard');
  try {
    const dashboard = await openDashboard({ ...host, log }, address, { daemon: host.records });
    // Logs are kept for long and passed around, so the key stays out of them.
    const command = `orchestrator dashboard --link${address.port === 0 ? ` --address ${new URL(dashboard.url).host}` : ''}`;
    log.info(`The dashboard is at ${dashboard.url} (for a link that unlocks it, run: ${command})`);
  } catch (error) {
    // What the system refuses, such as a port in use, is no reason to leave issues undone. A bad setting is.
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    log.warn(
      `Going on without the dashboard (${error.message}). Set ${DASHBOARD_ADDRESS.name} to a free port, or off.`,
    );
  }
}
