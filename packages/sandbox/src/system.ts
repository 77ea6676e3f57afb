import { isAbsolute } from 'node:path';
import type { Environment } from '@org/processes';
import { empty, hide, read, type Mount } from './mounts.ts';

export const SYSTEM_FOLDERS = [
  '/usr',
  '/bin',
  '/sbin',
  '/lib',
  '/lib32',
  '/lib64',
  '/libx32',
  '/etc',
  '/opt',
  '/sys',
  '/nix/store',
  '/home/linuxbrew/.linuxbrew',
];

/** These are often links that lead out of `/etc`. */
const NETWORK_FILES = ['/etc/resolv.conf', '/etc/hosts', '/etc/ssl/certs', '/var/lib/ca-certificates'];
const CERTIFICATE_VARIABLE =
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|GIT_SSL_CA(INFO|PATH))$/;

/** Root owns these, and so could read them even without its capabilities. */
const ROOT_SECRETS = ['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-', '/etc/ssh', '/etc/ssl/private'];

/** The operating system, with an empty home and empty temporary folders. */
export function systemMounts(env: Environment, home: string): Mount[] {
  const certificates = Object.entries(env).flatMap(([name, value = '']) =>
    CERTIFICATE_VARIABLE.test(name) ? value.split(':') : [],
  );
  const scratch = ['/tmp', '/var/tmp', env['TMPDIR'] ?? '', home].filter((path) => isAbsolute(path) && path !== '/');
  return [
    ...[...SYSTEM_FOLDERS, ...NETWORK_FILES, ...certificates.filter(isAbsolute)].map((path) => read(path)),
    ...(process.getuid?.() === 0 ? ROOT_SECRETS.map(hide) : []),
    ...scratch.map(empty),
  ];
}
