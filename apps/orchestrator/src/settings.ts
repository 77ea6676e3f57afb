import { hostname } from 'node:os';
import { parsedBy, setting, type Setting } from '@org/config';
import { parseRepos, parseSlug } from './repos.ts';
import { optional, path, sinkPath, url } from './setting-kinds.ts';

export const REPOS = optional(
  'REPOS',
  'none',
  'Several repositories, in place of the next four settings.',
  'owner/name|clone_path|base_branch[|remote[|parallel_limit]], with a semicolon between entries',
  parseRepos,
);
export const REPO = optional('REPO', "that of the clone's remote", 'The repository to serve.', 'owner/name', parseSlug);
export const TARGET_REPO_ROOT = path('TARGET_REPO_ROOT', 'the current clone', 'Its local clone.');
export const BASE_BRANCH = setting.optional(
  setting.text('BASE_BRANCH', '', 'The branch that pull requests go into.'),
  "the clone's default branch",
);
export const REMOTE_NAME = setting.text('REMOTE_NAME', 'origin', 'Its remote in the clone.');
export const WORKTREES_DIR = path(
  'WORKTREES_DIR',
  '`wt-orchestrator` beside the first clone',
  'Where worktrees, claims and saved runs go.',
);

export const REPO_SETTINGS_DIR = path(
  'REPO_SETTINGS_DIR',
  '`repos` beside the `.env` file',
  'Holds `<owner>/<name>.env` for each repository with settings of its own.',
);

export const TOKEN_FILE = path(
  'ORCHESTRATOR_TOKEN_FILE',
  '`~/.config/<owner>/<name>/token`',
  'The file with the GitHub token, read if `GITHUB_TOKEN` is not exported.',
);
export const GITHUB_APP_ID = optional(
  'GITHUB_APP_ID',
  'none',
  'The GitHub App to act as, in place of a token.',
  "the App ID or the client ID on the App's settings page",
  (text) => {
    if (!/^([1-9]\d*|Iv[\w.]+)$/.test(text)) throw new Error('that is not an id');
    return text;
  },
);
export const GITHUB_APP_PRIVATE_KEY_FILE = path('GITHUB_APP_PRIVATE_KEY_FILE', 'none', "The App's `.pem` file.");
export const GITHUB_APP_INSTALLATION_ID = setting.optional(
  setting.count('GITHUB_APP_INSTALLATION_ID', 1, "The App's installation, for every repository.", 1),
  'found from each repository',
);
export const GITHUB_API_URL = url('GITHUB_API_URL', 'that of the server', 'The REST API.');
export const GITHUB_SERVER_URL = url(
  'GITHUB_SERVER_URL',
  'that of the API, or `https://github.com`',
  'The server that git talks to.',
);
export const GITHUB_PACING = setting.flag(
  'GITHUB_PACING',
  'on',
  'Whether requests go one at a time and writes a second apart. Limit replies are obeyed either way.',
);

export const AGENT_GIT_NAME = setting.text('AGENT_GIT_NAME', 'orchestrator', 'The author and committer of commits.');
export const AGENT_GIT_EMAIL = setting.text(
  'AGENT_GIT_EMAIL',
  'orchestrator@users.noreply.github.com',
  'Their address.',
);

export const MAX_PARALLEL_GLOBAL = setting.count(
  'MAX_PARALLEL_ISSUES_GLOBAL',
  3,
  'Agents and commands that run at once.',
  1,
);
export const MAX_PARALLEL_PER_REPO = setting.count(
  'MAX_PARALLEL_ISSUES_PER_REPO',
  1,
  'The same, for each repository.',
  1,
);
export const SHUTDOWN_GRACE_SECONDS = setting.seconds(
  'SHUTDOWN_GRACE_SECONDS',
  30,
  'Seconds from a signal to a forced exit.',
);

export const LOG_DIR = path('LOG_DIR', '`logs` beside the `.env` file', 'Where `orchestrator.log` goes.');
export const EVENT_LOG_PATH = sinkPath('EVENT_LOG_PATH', 'off', 'off', 'The audit log.');
export const ANALYTICS_LOG_PATH = sinkPath(
  'ANALYTICS_LOG_PATH',
  'on',
  '`analytics.jsonl` in `LOG_DIR`',
  'The analytics log.',
);
export const HOST_NAME: Setting<string> = {
  ...setting.text(
    'ORCHESTRATOR_HOST',
    hostname(),
    'The name of this host. Hosts that serve one repository must differ in it.',
  ),
  shownDefault: "the machine's name",
};
export const SELF_UPDATE = setting.flag(
  'SELF_UPDATE',
  'off',
  'Whether a daemon run from a source checkout exits 0, once idle, when that source has new commits.',
);
export const SOURCE_BRANCH = setting.text('ORCHESTRATOR_BASE_BRANCH', 'main', 'The branch that is watched for them.');
export const SKIP_DOTENV = setting.flag('ORCHESTRATOR_SKIP_DOTENV', 'off', 'Whether the `.env` file is left unread.');

export const PLUGINS: Setting<string[]> = {
  name: 'ORCHESTRATOR_PLUGINS',
  meaning: 'Plugins of your own, as paths of JavaScript or TypeScript modules, or as package names.',
  fallback: '',
  expects: 'paths or package names, separated by commas',
  schema: parsedBy((text) => text.split(',').flatMap((entry) => entry.trim() || [])),
};

export const baseSettings: readonly Setting[] = [
  REPOS,
  REPO,
  TARGET_REPO_ROOT,
  BASE_BRANCH,
  REMOTE_NAME,
  WORKTREES_DIR,
  REPO_SETTINGS_DIR,
  TOKEN_FILE,
  GITHUB_APP_ID,
  GITHUB_APP_PRIVATE_KEY_FILE,
  GITHUB_APP_INSTALLATION_ID,
  GITHUB_API_URL,
  GITHUB_SERVER_URL,
  GITHUB_PACING,
  AGENT_GIT_NAME,
  AGENT_GIT_EMAIL,
  MAX_PARALLEL_GLOBAL,
  MAX_PARALLEL_PER_REPO,
  SHUTDOWN_GRACE_SECONDS,
  LOG_DIR,
  EVENT_LOG_PATH,
  ANALYTICS_LOG_PATH,
  HOST_NAME,
  SELF_UPDATE,
  SOURCE_BRANCH,
  SKIP_DOTENV,
  PLUGINS,
];
