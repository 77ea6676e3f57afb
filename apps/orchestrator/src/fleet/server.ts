import { readFileSync } from 'node:fs';
import type { Settings } from '@org/config';
import type { Server } from '@org/scheduler-temporal';
import {
  FLEET_NAME,
  TEMPORAL_ADDRESS,
  TEMPORAL_API_KEY,
  TEMPORAL_CA,
  TEMPORAL_CERT,
  TEMPORAL_CERT_KEY,
  TEMPORAL_NAMESPACE,
  TEMPORAL_SERVER_NAME,
  TEMPORAL_TLS,
} from './settings.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\]):/;

/** The fleet's server, if the settings name one. */
export function serverIn(settings: Settings): Server | undefined {
  const address = settings.get(TEMPORAL_ADDRESS);
  if (address === undefined) return undefined;
  const apiKey = settings.get(TEMPORAL_API_KEY);
  const serverNameOverride = settings.get(TEMPORAL_SERVER_NAME);
  const [serverRootCACertificate, crt, key] = [TEMPORAL_CA, TEMPORAL_CERT, TEMPORAL_CERT_KEY]
    .map((file) => settings.get(file))
    .map((path) => (path === undefined ? undefined : readFileSync(path)));

  const isRemote = !LOOPBACK.test(address);
  const isEncrypted = settings.get(TEMPORAL_TLS) ?? (isRemote || Boolean(serverRootCACertificate ?? crt));
  if (apiKey && isRemote && !isEncrypted)
    throw new Error('TEMPORAL_API_KEY would travel unencrypted. Set TEMPORAL_TLS=on.');
  const clientCertPair = crt && key && { crt, key };
  return {
    address,
    apiKey,
    namespace: settings.get(TEMPORAL_NAMESPACE),
    fleet: settings.get(FLEET_NAME),
    tls: isEncrypted && { serverNameOverride, serverRootCACertificate, clientCertPair },
  };
}
