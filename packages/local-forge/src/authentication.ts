import { verify } from 'node:crypto';
import * as v from 'valibot';
import type { Caller } from './exchange.ts';
import { sameName } from './model/records.ts';
import { Refusal } from './model/refusal.ts';
import type { App, Installation, Site } from './model/site.ts';

const LONGEST_JWT_SECONDS = 600;

const jwtClaims = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ iss: v.union([v.string(), v.number()]), iat: v.number(), exp: v.number() }),
);

/** Whom a token or an App's JWT stands for, if it is good now. */
export function callerOf(site: Site, token: string): Caller | undefined {
  const known = site.tokens.find((one) => one.token === token);
  if (known) return Date.now() < (known.expiresAt ?? Infinity) ? known : undefined;
  const app = signerOf(site, token);
  return app && { token, login: `${app.slug}[bot]`, app };
}

/** A JWT opens no repository, and an installation's token only those of its owner. */
export function checkAccess({ app, installation }: Caller, slug: string): void {
  if (app || (installation && !covers(installation, slug))) throw new Refusal(404, 'Not Found');
}

export function covers({ owner }: Installation, slug: string): boolean {
  return sameName(owner, slug.split('/')[0] ?? null);
}

function signerOf(site: Site, jwt: string): App | undefined {
  const [header, payload = '', signature = ''] = jwt.split('.');
  const claims = v.safeParse(jwtClaims, Buffer.from(payload, 'base64url').toString());
  if (!claims.success) return undefined;
  const { iss, iat, exp } = claims.output;
  const now = Date.now() / 1000;
  const app = site.apps.find(({ id }) => id === Number(iss));
  if (!app || iat > now || exp <= now || exp > now + LONGEST_JWT_SECONDS) return undefined;
  const signed = Buffer.from(`${header}.${payload}`);
  return verify('sha256', signed, app.publicKey, Buffer.from(signature, 'base64url')) ? app : undefined;
}
