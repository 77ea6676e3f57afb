import { createPrivateKey } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import type { Problem, Settings } from '@org/config';
import { GITHUB_APP_ID, GITHUB_APP_INSTALLATION_ID, GITHUB_APP_PRIVATE_KEY_FILE, TOKEN_FILE } from './settings.ts';

export interface AppLogin {
  readonly kind: 'app';
  readonly appId: string;
  readonly privateKey: string;
  readonly installationId?: number;
}

/** How we prove to GitHub who we are. */
export type Login = { readonly kind: 'token'; readonly token: string } | AppLogin;

interface Search {
  readonly settings: Settings;
  /** Every clone that is served. */
  readonly clones: readonly string[];
  readonly problems: Problem[];
}

export const APP_SETTINGS = [GITHUB_APP_ID, GITHUB_APP_PRIVATE_KEY_FILE, GITHUB_APP_INSTALLATION_ID];
const NEW_KEY = "Generate a private key on the App's settings page, and give the path of that .pem file";

/** Any App setting rules tokens out, so that half an App never falls back to somebody's own account. */
export function loginFor(slug: string, search: Search): Login | undefined {
  return wantsApp(search.settings) ? appLogin(search) : tokenLogin(slug, search);
}

export function wantsApp({ variables }: Settings): boolean {
  return APP_SETTINGS.some(({ name }) => variables[name]?.trim());
}

export function credentialFilesOf(slug: string, settings: Settings): string[] {
  const paths = [tokenPath(slug, settings), settings.get(GITHUB_APP_PRIVATE_KEY_FILE)];
  return paths.flatMap((path) => (path && existsSync(path) ? [realpathSync(path)] : []));
}

/** A key counts line by line too, since it may be printed in part, or with other line ends. */
export function secretsOfLogin(login: Login): string[] {
  if (login.kind === 'token') return [login.token];
  return [login.privateKey.trim(), ...(login.privateKey.match(/[\w+/=]{16,}/g) ?? [])];
}

export function tokenPath(slug: string, settings: Settings): string {
  return settings.get(TOKEN_FILE) ?? join(homedir(), '.config', slug, 'token');
}

function tokenLogin(slug: string, search: Search): Login | undefined {
  const path = tokenPath(slug, search.settings);
  const token = search.settings.variables['GITHUB_TOKEN']?.trim() || readSecret('token', path, search)?.trim();
  if (token === undefined) return undefined;
  if (token === '') {
    const fix = `Export GITHUB_TOKEN, or save the token in ${path}.`;
    return complain(search, `There is no GitHub token for ${slug}.`, fix);
  }
  if (!/^[!-~]+$/.test(token)) {
    const what = `The GitHub token for ${slug} has spaces or special characters in it.`;
    return complain(search, what, 'Save just the token itself.');
  }
  return { kind: 'token', token };
}

function appLogin(search: Search): Login | undefined {
  const { settings } = search;
  const appId = settings.ifValid(GITHUB_APP_ID);
  const invalid = settings.problems(APP_SETTINGS);
  search.problems.push(...invalid);
  if (!settings.variables[GITHUB_APP_ID.name]?.trim()) {
    complain(search, 'GITHUB_APP_ID is not set, but another App setting is.', `Set it to ${GITHUB_APP_ID.expects}.`);
  }
  const privateKey = privateKeyOf(search);
  if (!appId || !privateKey || invalid.length > 0) return undefined;
  return { kind: 'app', appId, privateKey, installationId: settings.get(GITHUB_APP_INSTALLATION_ID) };
}

function privateKeyOf(search: Search): string | undefined {
  const { name } = GITHUB_APP_PRIVATE_KEY_FILE;
  const path = search.settings.get(GITHUB_APP_PRIVATE_KEY_FILE);
  if (!path) return complain(search, `${name} is not set, but another App setting is.`, `${NEW_KEY}.`);
  // The messages below would repeat it.
  if (path.includes('PRIVATE KEY-----')) {
    return complain(search, `${name} holds a key, not a path.`, 'Save the key in a file, and give its path.');
  }
  const text = readSecret('key', path, search);
  if (text === undefined) return undefined;
  if (isRsaKey(text)) return text;
  const fault = existsSync(path) ? 'is not an RSA private key without a passphrase' : 'does not exist';
  return complain(search, `The key file ${path} ${fault}.`, `${NEW_KEY} in ${name}.`);
}

function isRsaKey(text: string): boolean {
  try {
    return createPrivateKey({ key: text, passphrase: '' }).asymmetricKeyType === 'rsa';
  } catch {
    return false;
  }
}

/** Empty for a file that does not exist, and `undefined` after a complaint. */
function readSecret(kind: 'token' | 'key', path: string, search: Search): string | undefined {
  try {
    const real = realpathSync(path);
    if (search.clones.some((clone) => existsSync(clone) && real.startsWith(realpathSync(clone) + sep))) {
      const what = `The ${kind} file ${path} is inside the clone, where agents can read it.`;
      return complain(search, what, 'Move it outside.');
    }
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return '';
    const what = `The ${kind} file ${path} cannot be read (${code}).`;
    return complain(search, what, 'Make it a file that this user can read.');
  }
}

function complain({ problems }: Search, what: string, fix: string): undefined {
  problems.push({ what, fix });
  return undefined;
}
