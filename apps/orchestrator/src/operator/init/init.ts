import { Settings } from '@org/config';
import { ALLOWED_ISSUE_AUTHORS } from '@org/engine';
import { Registry } from '@org/registry';
import { loadPlugins } from '../../authors/load-plugins.ts';
import { serverOfRemote } from '../../clones.ts';
import { addresses } from '../../connections.ts';
import { loadEnvironment, type Environment } from '../../environment.ts';
import { mendFirst, UsageError } from '../../refusals.ts';
import { settingsFor } from '../../repo-settings.ts';
import { GITHUB_API_URL, GITHUB_SERVER_URL, REPO, REPOS, SKIP_DOTENV } from '../../settings.ts';
import { print } from '../../terminal.ts';
import { standIns } from './agents.ts';
import { answersIn } from './answers.ts';
import type { Values } from './env-writer.ts';
import type { Flags } from './flags.ts';
import { askFor, askForBaseSync, Cancelled, needAnswers } from './questions.ts';
import { findRepositories } from './repositories.ts';
import { save } from './save.ts';
import { hasLogin, signIn, tokenOnStdin } from './token.ts';

const INTERRUPTED = 130;

export async function initCommand(flags: Flags): Promise<number> {
  try {
    await setUp(loadEnvironment(), flags);
    return 0;
  } catch (error) {
    if (!(error instanceof Cancelled)) throw error;
    print('Nothing was written.');
    return INTERRUPTED;
  }
}

/** Gathers every answer, and writes only once GitHub has accepted the login. */
async function setUp(environment: Environment, flags: Flags): Promise<void> {
  const { settings } = environment;
  if (settings.ifValid(SKIP_DOTENV)) throw new Error(`${SKIP_DOTENV.name} is on, so no file would be read. Unset it.`);
  mendFirst([...environment.problems, ...settings.problems([REPO, REPOS, GITHUB_API_URL, GITHUB_SERVER_URL])]);
  const repositories = await findRepositories(settings, flags);
  const { entry, others, isNew, listing } = repositories;
  const current = settingsFor(entry.slug, environment);
  mendFirst(current.problems);

  const registry = new Registry(await loadPlugins(environment));
  const answers = answersIn(flags, registry);
  const lacks = (name: string): boolean => !(answers[name] ?? current.settings.variables[name])?.trim();
  const isServerSet = !!(settings.get(GITHUB_SERVER_URL) ?? settings.get(GITHUB_API_URL));
  const remoteServer = await serverOfRemote(entry);
  // The remote may be on any host at all, so a token goes there only when somebody says so.
  const lacksServer = !isServerSet && !flags.server && others.length === 0 && remoteServer !== 'https://github.com';
  const given = flags['token-stdin'] ? await tokenOnStdin(settings) : undefined;
  needAnswers({
    server: lacksServer,
    token: !given && others.length === 0 && !hasLogin(settings, entry.slug),
    authors: lacks(ALLOWED_ISSUE_AUTHORS.name),
  });

  print(`Setting up ${entry.slug} from ${entry.clone}, with pull requests into ${entry.baseBranch}.`);
  const server = lacksServer ? await askFor(GITHUB_SERVER_URL, 'The GitHub server', remoteServer) : flags.server;
  const ofHost: Values = { ...(listing && { [REPOS.name]: listing }), ...(server && { GITHUB_SERVER_URL: server }) };
  const planned = { ...environment, settings: new Settings({ ...settings.variables, ...ofHost }) };
  if (isServerSet || others.length > 0) checkSameServer(settings, flags.server);
  const login = await signIn(planned, repositories, given);

  if (lacks(ALLOWED_ISSUE_AUTHORS.name)) {
    const question = `The token is ${login.account.login}'s. Whose issues and comments are acted on? (GitHub logins)`;
    answers[ALLOWED_ISSUE_AUTHORS.name] = await askFor(ALLOWED_ISSUE_AUTHORS, question);
  }
  if (isNew && lacks('BASE_SYNC')) answers['BASE_SYNC'] = await askForBaseSync();
  const chosen = new Settings({ ...current.settings.variables, ...answers });
  await save(environment, {
    repositories,
    login,
    ofHost,
    answers: { ...standIns({ registry, settings: chosen }), ...answers },
  });
}

/** The tokens in place are for the server in place. */
function checkSameServer(settings: Settings, wanted: string | undefined): void {
  const { serverUrl } = addresses(settings);
  if (!wanted || addresses(new Settings({ GITHUB_SERVER_URL: wanted })).serverUrl === serverUrl) return;
  throw new UsageError(`The settings are for ${serverUrl}, and one daemon talks to one server. Leave --server out.`);
}
