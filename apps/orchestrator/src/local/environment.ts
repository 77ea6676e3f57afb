import { dirname, join } from 'node:path';
import { Settings, type Setting } from '@org/config';
import type { Environment } from '../environment.ts';
import { hostSettings } from '../host-settings.ts';
import { recordPaths } from '../records/paths.ts';
import { ANALYTICS_RETENTION_DAYS, TRAJECTORY_LOG_PATH, TRAJECTORY_RETENTION_DAYS } from '../records/settings.ts';
import { settingsFor } from '../repo-settings.ts';
import * as host from '../settings.ts';
import { findTargets } from '../targets.ts';
import { agentsForOpenRoles } from './agents.ts';
import { YOU, type OpenForge } from './forge.ts';
import type { UsersClone } from './users-clone.ts';

/** Every other setting of the host may point at a real daemon's repositories, records, ports or fleet. */
const KEPT: readonly Setting[] = [
  host.AGENT_GIT_NAME,
  host.AGENT_GIT_EMAIL,
  host.MAX_PARALLEL_GLOBAL,
  host.MAX_PARALLEL_PER_REPO,
  host.SHUTDOWN_GRACE_SECONDS,
  host.REPO_SETTINGS_DIR,
  host.PLUGINS,
  ANALYTICS_RETENTION_DAYS,
  TRAJECTORY_RETENTION_DAYS,
];

/** Those that are on stay on, but in the data folder. */
const RECORDS = [host.EVENT_LOG_PATH, host.ANALYTICS_LOG_PATH, TRAJECTORY_LOG_PATH];

/** What suits a forge with one person, no CI and no rate limit. */
const FIXED = {
  ALLOWED_ISSUE_AUTHORS: YOU,
  HITL_HANDLE: '',
  PICKUP_LABEL: '',
  PICKUP_BACKLOG_LIMIT: '1000000',
  POLL_INTERVAL: '1',
  IN_REVIEW_DEBOUNCE_SECONDS: '0',
  GITHUB_PACING: 'off',
  GITHUB_SETTLE_SECONDS: '0',
  CI_FEEDBACK: 'off',
  // Pushed to GitHub later, the number would point at some other pull request.
  PR_REF_IN_SUBJECT: 'off',
  // A laptop's name changes with its network, and the daemon would take its own work for another host's.
  ORCHESTRATOR_HOST: 'local',
  // Local mode serves its own, which has a token.
  DASHBOARD_ADDRESS: 'off',
};

/** The user's agents, limits and commands, aimed at the forge and at nothing else. */
export async function localEnvironment(
  real: Environment,
  clone: UsersClone,
  { folder, forge, repo, workClone }: OpenForge,
): Promise<Environment> {
  const dropped = new Set(hostSettings.filter((one) => !KEPT.includes(one)).map(({ name }) => name));
  const settings = new Settings({
    ...Object.fromEntries(Object.entries(real.settings.variables).filter(([name]) => !dropped.has(name))),
    ...Object.fromEntries(RECORDS.map((one) => [one.name, real.settings.get(one) ? 'on' : 'off'])),
    ...agentsForOpenRoles(settingsFor(repo.slug, real).settings),
    // Here each commit of theirs moves the base, and a rebase costs three runs for each open pull request.
    BASE_SYNC: real.settings.variables['BASE_SYNC']?.trim() || 'needed',
    ...FIXED,
    REPO: repo.slug,
    TARGET_REPO_ROOT: workClone,
    BASE_BRANCH: repo.defaultBranch,
    WORKTREES_DIR: join(folder, 'worktrees'),
    LOG_DIR: join(folder, 'logs'),
    GITHUB_SERVER_URL: forge.url,
    GITHUB_API_URL: forge.apiUrl,
    GITHUB_TOKEN: forge.addUser('orchestrator'),
  });
  const served = await findTargets(real.settings, []);
  const hidden = [
    dirname(folder),
    clone.directory,
    clone.gitDirectory,
    ...Object.values(recordPaths(real)).filter((path) => typeof path === 'string'),
    ...served.flatMap(({ credentialFiles }) => credentialFiles),
  ];
  // For our own git only: through a proxy it would not find the forge, and would give the token away.
  process.env['no_proxy'] = '127.0.0.1';
  return { ...real, settings, hidden, startedBy: 'local' };
}
