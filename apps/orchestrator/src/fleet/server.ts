import { readFileSync } from 'node:fs';
import type { Settings } from '@org/config';
import { isLoopback } from '@org/dashboard';
import type { Server } from '@org/scheduler-temporal';
import * as fleet from './settings.ts';

/** The fleet's server, if the settings name one. */
export function serverIn(settings: Settings): Server | undefined {
  const address = settings.get(fleet.TEMPORAL_ADDRESS);
  if (address === undefined) return undefined;
  const apiKey = settings.get(fleet.TEMPORAL_API_KEY);
  const serverNameOverride = settings.get(fleet.TEMPORAL_SERVER_NAME);
  const [serverRootCACertificate, crt, key] = [fleet.TEMPORAL_CA, fleet.TEMPORAL_CERT, fleet.TEMPORAL_CERT_KEY]
    .map((file) => settings.get(file))
    .map((path) => (path === undefined ? undefined : readFileSync(path)));

  const isRemote = !isLoopback(address.replace(/:\d+$/, ''));
  const isEncrypted = settings.get(fleet.TEMPORAL_TLS) ?? (isRemote || Boolean(serverRootCACertificate ?? crt));
  if (apiKey && isRemote && !isEncrypted)
    throw new Error('TEMPORAL_API_KEY would travel unencrypted. Set TEMPORAL_TLS=on.');
  const clientCertPair = crt && key && { crt, key };
  return {
    address,
    apiKey,
    namespace: settings.get(fleet.TEMPORAL_NAMESPACE),
    fleet: settings.get(fleet.FLEET_NAME),
    tls: isEncrypted && { serverNameOverride, serverRootCACertificate, clientCertPair },
  };
}
