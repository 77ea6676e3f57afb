import { dirname, join } from 'node:path';
import type { Settings } from '@org/config';
import type { RepositorySetup } from '@org/engine';
import { Clone } from '@org/git-worktrees';
import { GitHubClient, GitHubRepository } from '@org/github';
import {
  AGENT_GIT_EMAIL,
  AGENT_GIT_NAME,
  GITHUB_API_URL,
  GITHUB_PACING,
  GITHUB_SERVER_URL,
  WORKTREES_DIR,
} from './settings.ts';
import type { ConfiguredTarget } from './preflight.ts';

type Shared = Pick<RepositorySetup, 'registry' | 'settings' | 'log' | 'redact'>;

/** Gives each repository its client and its clone. Repositories with one token share a client, and so its limits. */
export function connect(targets: readonly ConfiguredTarget[], shared: Shared): RepositorySetup[] {
  const { settings, log } = shared;
  const { apiUrl, serverUrl } = addresses(settings);
  const worktreesDirectory = settings.get(WORKTREES_DIR) ?? join(dirname(targets[0]?.clone ?? '.'), 'wt-orchestrator');
  const onPause = (until: number): void =>
    log.channel('github').warn(`GitHub's rate limit is reached. Requests resume at ${new Date(until).toISOString()}.`);

  const clients = new Map<string, GitHubClient>();
  return targets.map(({ slug, clone: directory, baseBranch, remote: remoteName, token, settings: own }) => {
    const identity = { name: own.get(AGENT_GIT_NAME), email: own.get(AGENT_GIT_EMAIL) };
    const client =
      clients.get(token) ?? new GitHubClient({ apiUrl, token, paced: settings.get(GITHUB_PACING), onPause });
    clients.set(token, client);
    const clone = new Clone({ directory, remoteName, url: `${serverUrl}/${slug}.git`, token, identity });
    return {
      ...shared,
      settings: own,
      slug,
      baseBranch,
      worktreesDirectory,
      clone,
      github: new GitHubRepository(client, slug),
    };
  });
}

/** Either address implies the other, so that a company's token is never sent to github.com by default. */
export function addresses(settings: Settings): { apiUrl: string; serverUrl: string } {
  const api = settings.get(GITHUB_API_URL);
  const serverUrl =
    settings.get(GITHUB_SERVER_URL) ??
    api?.replace(/\/api\/v3$|(?<=:\/\/)api\.(?!.*\/api\/v3$)/, '') ??
    'https://github.com';
  const isCloud = /^https:\/\/(github\.com|[^/]+\.ghe\.com)$/.test(serverUrl);
  return { serverUrl, apiUrl: api ?? (isCloud ? serverUrl.replace('://', '://api.') : `${serverUrl}/api/v3`) };
}
