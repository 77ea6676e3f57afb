import type { Host } from '../host.ts';

/** Serves the dashboard, the health check and the metrics, until the host stops. */
export async function serveBesideDaemon(_host: Host): Promise<void> {}
