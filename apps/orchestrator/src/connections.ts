import { dirname, join } from 'node:path';
import type { Settings } from '@org/config';
import type { RepositorySetup } from '@org/engine';
import type { MovingAddress } from '@org/git';
import { Clone } from '@org/git-worktrees';
import { fixedToken, GitHubApp, GitHubClient, GitHubRepository, type Credential } from '@org/github';
import type { Redactor } from '@org/telemetry';
import type { Environment } from './environment.ts';
import {
  AGENT_GIT_EMAIL,
  AGENT_GIT_NAME,
  GITHUB_API_URL,
  GITHUB_PACING,
  GITHUB_SERVER_URL,
  HOST_NAME,
  WORKTREES_DIR,
} from './settings.ts';
import type { ConfiguredTarget } from './preflight.ts';
import { sandboxFor } from './sandbox.ts';

type Shared = Pick<RepositorySetup, 'registry' | 'log' | 'observer'> & { readonly redact: Redactor };

/** Gives each repository its client and its clone. Those of one token or installation share a client, and so its limits. */
export function connect(
  targets: readonly ConfiguredTarget[],
  shared: Shared,
  environment: Pick<Environment, 'home' | 'settings' | 'hidden'>,
): RepositorySetup[] {
  const { settings } = environment;
  const { log } = shared;
  const { apiUrl, serverUrl } = addresses(settings);
  const worktreesDirectory = settings.get(WORKTREES_DIR) ?? join(dirname(targets[0]?.clone ?? '.'), 'wt-orchestrator');
  const onPause = (until: number): void =>
    log.channel('github').warn(`GitHub's rate limit is reached. Requests resume at ${new Date(until).toISOString()}.`);

  const transport = { apiUrl, paced: settings.get(GITHUB_PACING), onPause };

  const credentialOf = (target: ConfiguredTarget): Credential => {
    const { login } = target;
    if (login.kind === 'token') return fixedToken(login.token);
    const slugs = targets.filter((other) => quotaOf(other) === quotaOf(target)).map(({ slug }) => slug);
    const app = new GitHubApp({ ...transport, ...login, onToken: shared.redact.learn });
    return app.installation(slugs, login.installationId);
  };

  const cacheDirectory = join(worktreesDirectory, '.orchestrator', 'github-cache');
  const clients = new Map<string, GitHubClient>();
  return targets.map((target) => {
    const { slug, clone: directory, baseBranch, remote: remoteName, settings: own } = target;
    const identity = { name: own.get(AGENT_GIT_NAME), email: own.get(AGENT_GIT_EMAIL) };
    const client =
      clients.get(quotaOf(target)) ??
      new GitHubClient({ ...transport, credential: credentialOf(target), cacheDirectory });
    clients.set(quotaOf(target), client);
    const github = new GitHubRepository(client, slug, (name) =>
      log.about(slug).info(`The repository is now called ${name}, and is followed there.`),
    );
    const url: MovingAddress = {
      url: () => `${serverUrl}/${github.currentSlug}.git`,
      refresh: () => github.describe(),
    };
    const sandbox = sandboxFor(target, targets, environment, worktreesDirectory);
    const clone = new Clone({ directory, remoteName, url, token: client.credential, identity, sandbox });
    return {
      ...shared,
      settings: own,
      host: settings.get(HOST_NAME),
      slug,
      baseBranch,
      paced: transport.paced,
      webUrl: `${serverUrl}/${slug}`,
      worktreesDirectory,
      clone,
      github,
    };
  });
}

/** Names whose limits a repository uses. An App has one installation for each owner. */
function quotaOf({ login, slug }: ConfiguredTarget): string {
  if (login.kind === 'token') return login.token;
  return `installation ${login.installationId ?? slug.split('/')[0]?.toLowerCase()}`;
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
