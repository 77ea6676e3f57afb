import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';

export interface Address {
  /** As in a URL, so an IPv6 address has its brackets. */
  readonly hostname: string;
  readonly port: number;
}

const SHORTEST_TOKEN = 16;

/** Reads `port` or `host:port`. Port 0 is any free one. */
export function parseAddress(text: string): Address {
  const [, host = '127.0.0.1', port] = /^(?:([\w.-]+|\[[\da-f:.]+\]):)?(\d+)$/i.exec(text) ?? [];
  if (port === undefined) throw new Error('that is neither a port nor host:port');
  if (!URL.canParse(`http://${host}:${port}`)) throw new Error('there is no such host or port');
  return { hostname: new URL(`http://${host}`).hostname, port: Number(port) };
}

/** Without the brackets of an IPv6 address. */
export function bare(hostname: string): string {
  return hostname.replace(/^\[(.*)\]$/, '$1');
}

/** Gives the address with the port that it got. */
export async function listenAt(server: Server, { hostname, port }: Address): Promise<Address> {
  await once(server.listen(port, bare(hostname)), 'listening');
  return { hostname, port: (server.address() as AddressInfo).port };
}

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Why the dashboard may not be served at an address with a token, and the fix. */
export function obstacleToServing(
  { hostname }: Address,
  token: string | undefined,
): { what: string; fix: string } | undefined {
  const what =
    token === undefined
      ? !isLoopback(hostname) && `Other machines can reach the dashboard at ${hostname}, so it needs a token.`
      : !new RegExp(`^[!-~]{${SHORTEST_TOKEN},}$`).test(token) &&
        `The dashboard's token has under ${SHORTEST_TOKEN} characters, or spaces, or letters outside ASCII.`;
  return what ? { what, fix: 'Set DASHBOARD_TOKEN to the output of: openssl rand -hex 32' } : undefined;
}

/** The key goes after `#`, a part that browsers do not send. */
export function linkTo({ hostname, port }: Address, key?: string): string {
  const name = /^(0\.0\.0\.0|\[::\])$/.test(hostname) ? 'localhost' : hostname;
  return `http://${name}:${port}/${key === undefined ? '' : `#key=${encodeURIComponent(key)}`}`;
}
