import { AGENT_SPECS, ALLOWED_ISSUE_AUTHORS, HITL_HANDLE } from '@org/engine';
import { loadEnvironment, type Environment } from '../../environment.ts';
import { APP_SETTINGS } from '../../logins.ts';
import { settingsFor, settingsPathOf } from '../../repo-settings.ts';
import { GITHUB_API_URL, GITHUB_SERVER_URL, REPO_SETTINGS_DIR, REPOS, TOKEN_FILE } from '../../settings.ts';
import { print } from '../../terminal.ts';
import { selfMention } from '../account.ts';
import { fail, linesOf, note, ok, warn, type Finding } from '../finding.ts';
import { inspect } from '../inspection.ts';
import { updateEnvFile, writePrivately, type Values } from './env-writer.ts';
import { SINGLE_REPOSITORY, type Repositories } from './repositories.ts';
import { safeTokenPath, type SignedIn } from './token.ts';

/** These fit one code base, so the next repository must not inherit them. */
const COMMANDS = ['WORKTREE_SETUP_COMMANDS', 'VERIFY_COMMANDS'];

/** What the set-up leans on. If these are only exported, another shell or a service would lack them. */
const LEANED_ON = [
  GITHUB_SERVER_URL,
  GITHUB_API_URL,
  TOKEN_FILE,
  REPO_SETTINGS_DIR,
  REPOS,
  ALLOWED_ISSUE_AUTHORS,
  HITL_HANDLE,
  ...APP_SETTINGS,
  ...Object.values(AGENT_SPECS),
]
  .map(({ name }) => name)
  .concat('BASE_SYNC');

export interface Gathered {
  readonly repositories: Repositories;
  readonly login: SignedIn;
  readonly ofHost: Values;
  readonly answers: Values;
}

/** Writes the files, and says what is in them and what still stands in the way. */
export async function save(environment: Environment, gathered: Gathered): Promise<void> {
  const { repositories, login, ofHost, answers } = gathered;
  const { slug } = repositories.entry;
  const tokenPath = login.unsaved && safeTokenPath(environment.settings, repositories);
  const overridden = settingsFor(slug, environment).names;
  const isOwn = (name: string): boolean =>
    repositories.others.length > 0 || COMMANDS.includes(name) || overridden.includes(name);
  const answered = (own: boolean): Values =>
    Object.fromEntries(Object.entries(answers).filter(([name]) => isOwn(name) === own));
  const exported = LEANED_ON.filter((name) => process.env[name]?.trim() && !environment.names.includes(name));
  const shared = {
    ...Object.fromEntries(exported.map((name) => [name, process.env[name]?.trim() ?? ''])),
    ...ofHost,
    ...answered(false),
  };

  // The file that has the repository served comes last, so that a failure leaves it unserved and not half set up.
  const findings = written(settingsPathOf(slug, environment), answered(true));
  if (tokenPath) writePrivately(tokenPath, `${login.unsaved}\n`);
  if (tokenPath) findings.push(ok(`Saved ${login.account.login}'s token in ${tokenPath}`));
  findings.push(...written(environment.path, shared, REPOS.name in shared ? SINGLE_REPOSITORY : []));
  if (findings.length === 0) findings.push(ok(`${slug} is set up already, as ${login.account.login}.`));

  const { problems, targets, redact } = await inspect(loadEnvironment());
  const target = targets.find((one) => one.slug === slug);
  const inherited = COMMANDS.filter((name) => target?.settings.variables[name] && !(name in answers));
  findings.push(
    ...(target ? selfMention(target, login.account) : []),
    ...shadowed(shared, login),
    ...(repositories.isNew && repositories.others.length > 0 && inherited.length > 0
      ? [warn(`${slug} inherits ${inherited.join(' and ')}.`, 'Give its own with --setup and --verify.')]
      : []),
    ...problems.map(({ what, fix }) => fail(what, fix)),
  );
  print(...findings.flatMap((finding) => linesOf(finding, redact)));
  print('', 'Next: orchestrator doctor checks it all, and lists the issues that orchestrator serve would start on.');
}

function written(path: string, values: Values, retired?: readonly string[]): Finding[] {
  const changed = Object.entries(updateEnvFile(path, values, retired));
  return changed.length === 0 ? [] : [ok(`Wrote ${path}`, changed.map((pair) => pair.join('=')).join('\n'))];
}

/** The environment wins over the files. */
function shadowed(shared: Values, { unsaved }: SignedIn): Finding[] {
  const values = Object.entries({ ...shared, ...(unsaved && { GITHUB_TOKEN: unsaved }) });
  const differing = values.filter(([name, value]) => (process.env[name]?.trim() || value) !== value);
  const findings = differing.map(([name]) => warn(`This shell exports another ${name}, which wins.`, `unset ${name}`));
  if (unsaved || !process.env['GITHUB_TOKEN']) return findings;
  const how = 'printenv GITHUB_TOKEN | orchestrator init --token-stdin';
  return [...findings, note(`The exported GITHUB_TOKEN was not saved. To save it: ${how}`)];
}
