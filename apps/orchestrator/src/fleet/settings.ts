import { parsedBy, setting, type Setting } from '@org/config';
import { optional, pemFile } from '../setting-kinds.ts';

export const TEMPORAL_ADDRESS = optional(
  'TEMPORAL_ADDRESS',
  'none',
  'The Temporal server through which this host shares the work with others. See [fleet.md](fleet.md).',
  'host:port, such as temporal.example.com:7233',
  (text) => {
    const port = Number(/^(?:[\w.-]+|\[[\da-f:]+\]):(\d+)$/i.exec(text)?.[1]);
    if (!(port > 0 && port < 2 ** 16)) throw new Error('that is not a host with a port');
    return text;
  },
);
export const TEMPORAL_NAMESPACE = setting.text('TEMPORAL_NAMESPACE', 'default', 'Its namespace.');
export const TEMPORAL_API_KEY: Setting<string | undefined> = {
  ...setting.optional(setting.text('TEMPORAL_API_KEY', '', 'Its API key.'), 'none'),
  secret: true,
};
export const TEMPORAL_TLS = setting.optional(
  setting.flag('TEMPORAL_TLS', 'on', 'Whether the connection is encrypted.'),
  'on, but for loopback with no certificate',
);
export const TEMPORAL_CA = pemFile(
  'TEMPORAL_TLS_SERVER_CA_CERT_PATH',
  'the usual authorities',
  "The authority behind the server's certificate.",
);
export const TEMPORAL_SERVER_NAME = setting.optional(
  setting.text('TEMPORAL_TLS_SERVER_NAME', '', "The name in the server's certificate."),
  'that of the address',
);
export const TEMPORAL_CERT = pemFile(
  'TEMPORAL_TLS_CLIENT_CERT_PATH',
  'none',
  "This host's certificate, for mutual TLS.",
  'TEMPORAL_TLS_CLIENT_KEY_PATH',
);
export const TEMPORAL_CERT_KEY = pemFile(
  'TEMPORAL_TLS_CLIENT_KEY_PATH',
  'none',
  'Its private key.',
  'TEMPORAL_TLS_CLIENT_CERT_PATH',
);
export const FLEET_NAME: Setting<string> = {
  name: 'FLEET_NAME',
  meaning: 'Tells fleets in one namespace apart. All hosts that serve a repository must be in one fleet.',
  fallback: 'orchestrator',
  expects: 'at most 60 letters, digits, dots and dashes',
  schema: parsedBy((text) => {
    if (!/^[\w.-]{1,60}$/.test(text)) throw new Error('that is not such a name');
    return text;
  }),
};
export const FLEET_LEASE_SECONDS = setting.seconds(
  'FLEET_LEASE_SECONDS',
  60,
  'How long a host may go on writing without word from Temporal. The same on every host.',
  4,
);

export const fleetSettings: readonly Setting[] = [
  TEMPORAL_ADDRESS,
  TEMPORAL_NAMESPACE,
  TEMPORAL_API_KEY,
  TEMPORAL_TLS,
  TEMPORAL_CA,
  TEMPORAL_SERVER_NAME,
  TEMPORAL_CERT,
  TEMPORAL_CERT_KEY,
  FLEET_NAME,
  FLEET_LEASE_SECONDS,
];
