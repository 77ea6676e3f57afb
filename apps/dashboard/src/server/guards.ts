import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import { hostname as machineName } from 'node:os';
import type { Context, MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { bare, isLoopback } from './address.ts';
import type { DashboardOptions } from './options.ts';

type Place = Pick<DashboardOptions, 'address' | 'hostnames'>;

const [SELF, NONE] = [["'self'"], ["'none'"]];

export const strictHeaders: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: 'DENY',
  // Whether its name is for HTTPS only is for a proxy to say.
  strictTransportSecurity: false,
});

/** Any web page can point a name of its own at this machine, so only names that the operator controls count. */
export function isOwnName({ address, hostnames }: Place, name: string): boolean {
  if (isLoopback(name) || hostnames.includes(name)) return true;
  if (isLoopback(address.hostname)) return false;
  return [address.hostname, machineName().toLowerCase()].includes(name) || isIP(bare(name)) > 0;
}

export function ownPagesOnly(place: Place): MiddlewareHandler {
  return async (c, next) => {
    const asked = parsed(`http://${c.req.header('host') ?? ''}`);
    if (!asked || !isOwnName(place, asked.hostname)) {
      return c.json({ error: 'The dashboard does not go by this name. If it should, add it to DASHBOARD_HOSTS.' }, 403);
    }
    const origin = c.req.header('origin');
    const from = origin === undefined ? asked : parsed(origin);
    if (from?.host !== asked.host && !(from && place.hostnames.includes(from.hostname))) {
      return c.json({ error: 'The dashboard answers its own pages only.' }, 403);
    }
    return next();
  };
}

/** The key comes in a header. A cookie would also go to every other port of this machine, an agent's included. */
export function hasKey(c: Context, key: string): boolean {
  const given = /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1] ?? '';
  return timingSafeEqual(digest(given), digest(key));
}

export function keyHoldersOnly(key: string): MiddlewareHandler {
  const error = 'Send "Authorization: Bearer <key>", with DASHBOARD_TOKEN or else dashboard.key from the log folder.';
  return async (c, next) => (hasKey(c, key) ? next() : c.json({ error }, 401, { 'WWW-Authenticate': 'Bearer' }));
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

function parsed(url: string): URL | undefined {
  return URL.canParse(url) ? new URL(url) : undefined;
}
