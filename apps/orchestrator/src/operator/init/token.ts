import { existsSync } from 'node:fs';
import { sep } from 'node:path';
import { text } from 'node:stream/consumers';
import { Settings, type Problem } from '@org/config';
import type { Account } from '@org/github';
import type { Environment } from '../../environment.ts';
import { loginFor, tokenPath, wantsApp } from '../../logins.ts';
import { UsageError } from '../../refusals.ts';
import { expandPath } from '../../setting-kinds.ts';
import { REPOS } from '../../settings.ts';
import { print } from '../../terminal.ts';
import { accountOf, refusalOf } from '../account.ts';
import { fail, linesOf, type Finding } from '../finding.ts';
import { inspect } from '../inspection.ts';
import { askForToken, hasTerminal, needAnswers } from './questions.ts';
import type { Repositories } from './repositories.ts';

export interface SignedIn {
  readonly account: Account;
  /** A token that is not in its file yet. */
  readonly unsaved?: string;
}

/** Whether the start would find an App or a token for this repository. */
export function hasLogin(settings: Settings, slug: string): boolean {
  return outranksFile(settings) || existsSync(tokenPath(slug, settings));
}

function outranksFile(settings: Settings): boolean {
  return wantsApp(settings) || !!settings.variables['GITHUB_TOKEN']?.trim();
}

export async function tokenOnStdin(settings: Settings): Promise<string> {
  if (wantsApp(settings)) {
    throw new UsageError('The settings name a GitHub App, so a token would not be used. Leave --token-stdin out.');
  }
  const token = process.stdin.isTTY ? '' : (await text(process.stdin)).trim();
  if (!token) throw new UsageError('--token-stdin got no token. Pipe it in, or leave the flag out to be asked.');
  return token;
}

/** Finds a login that GitHub accepts: the one given, the one in place, another repository's, or one that is typed. */
export async function signIn(environment: Environment, repositories: Repositories, given?: string): Promise<SignedIn> {
  const { settings } = environment;
  const { slug } = repositories.entry;
  const isInPlace = hasLogin(settings, slug);
  const shared = given || isInPlace ? undefined : await sharedLogin(environment, repositories);
  if (shared) return shared;

  const canRetry = hasTerminal && !given && !outranksFile(settings);
  let token = given;
  for (let mustAsk = !given && !isInPlace; ; mustAsk = true) {
    needAnswers({ token: mustAsk });
    if (mustAsk) token = await askForToken(slug);
    const result = await attempt(environment, slug, token);
    if ('login' in result) return { account: result, unsaved: token };
    if (!canRetry) throw new Error(`Nothing was written.\n${linesOf(result, String).join('\n')}`);
    print(...linesOf(result, String));
  }
}

/** Any token can see a public repository, so only one that can also push here is taken. */
async function sharedLogin(environment: Environment, { entry, others }: Repositories): Promise<SignedIn | undefined> {
  const logins = others.map(({ slug }) => loginFor(slug, { settings: environment.settings, clones: [], problems: [] }));
  for (const token of new Set(logins.flatMap((login) => (login?.kind === 'token' ? login.token : [])))) {
    const result = await attempt(environment, entry.slug, token, { mustPush: true });
    if ('login' in result) return { account: result, unsaved: token };
  }
  return undefined;
}

async function attempt(
  environment: Environment,
  slug: string,
  token: string | undefined,
  { mustPush = false } = {},
): Promise<Account | Finding> {
  const settings = new Settings({ ...environment.settings.variables, ...(token && { GITHUB_TOKEN: token }) });
  const { repositories } = await inspect({ ...environment, settings });
  const setup = repositories.find((one) => one.slug === slug);
  if (!setup) {
    const problems: Problem[] = [];
    loginFor(slug, { settings, clones: settings.get(REPOS)?.map(({ clone }) => expandPath(clone)) ?? [], problems });
    const [{ what, fix } = { what: 'It is not certain which server is meant.', fix: 'Give --server.' }] = problems;
    return fail(what, fix);
  }
  try {
    const account = await accountOf(setup);
    if (mustPush) await setup.clone.remote.checkPushAccess();
    return account;
  } catch (error) {
    return refusalOf(error, slug);
  }
}

/** Throws if agents could read a token that is saved for this repository. */
export function safeTokenPath(settings: Settings, { entry, others }: Repositories): string {
  const path = tokenPath(entry.slug, settings);
  const around = [entry, ...others].find(({ clone }) => path.startsWith(expandPath(clone) + sep));
  if (!around) return path;
  throw new Error(`${path} is inside the clone of ${around.slug}. Export ORCHESTRATOR_TOKEN_FILE with a path outside.`);
}
