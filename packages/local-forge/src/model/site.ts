import { randomBytes } from 'node:crypto';
import { sameName, type Actor, type User } from './records.ts';

/** The kinds of id count separately, and most are too large for 32 signed bits, as on GitHub. */
const FIRST_IDS = {
  user: 1000,
  app: 400_000,
  installation: 70_000_000,
  repository: 900_000_000,
  issue: 3_000_000_000,
  comment: 3_500_000_000,
  review: 3_200_000_000,
  reviewComment: 2_400_000_000,
  event: 20_000_000_000,
  checkRun: 50_000_000_000,
  status: 40_000_000_000,
};

export interface App {
  id: number;
  slug: string;
  /** In PEM. */
  publicKey: string;
}

export interface Installation {
  id: number;
  appId: number;
  owner: string;
}

export interface Token {
  token: string;
  login: string;
  /** These two are set for an installation's token. */
  installation?: Installation;
  expiresAt?: number;
}

/** What all repositories share. */
export interface Site {
  users: User[];
  tokens: Token[];
  apps: App[];
  installations: Installation[];
  lastIds: typeof FIRST_IDS;
}

export function emptySite(): Site {
  return { users: [], tokens: [], apps: [], installations: [], lastIds: { ...FIRST_IDS } };
}

export function nextId(site: Site, kind: keyof Site['lastIds']): number {
  return ++site.lastIds[kind];
}

export function ensureUser(site: Site, login: string): User {
  const known = site.users.find((user) => sameName(user.login, login));
  if (known) return known;
  const user = { id: nextId(site, 'user'), login, bot: login.endsWith('[bot]') };
  site.users.push(user);
  return user;
}

/** The login as its account spells it. */
export function actorOf(site: Site, by: Actor): Actor {
  return by === null ? null : ensureUser(site, by).login;
}

export function issueToken(site: Site, user: User, limits?: Pick<Token, 'installation' | 'expiresAt'>): string {
  const token = `forge_${randomBytes(18).toString('hex')}`;
  site.tokens.push({ token, login: user.login, ...limits });
  return token;
}
