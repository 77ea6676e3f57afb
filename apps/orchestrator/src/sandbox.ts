import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Problem, Settings } from '@org/config';
import { obstacleToSandbox, Sandbox } from '@org/sandbox';
import { repoSettingsDirectoryOf, type Environment } from './environment.ts';
import { TEMPORAL_CERT_KEY } from './fleet/settings.ts';
import { credentialFilesOf } from './logins.ts';
import type { ConfiguredTarget } from './preflight.ts';
import { recordPaths } from './records/paths.ts';
import { AGENT_SANDBOX, SANDBOX_READ, SANDBOX_WRITE } from './sandbox-settings.ts';

const WITHOUT = `Or set ${AGENT_SANDBOX.name}=off, which lets agents read and change all that this user can.`;

export function sandboxProblems(host: Settings, targets: readonly ConfiguredTarget[]): Problem[] {
  const confined = targets.filter(({ settings }) => settings.ifValid(AGENT_SANDBOX));
  if (targets.length > 0 ? confined.length === 0 : !host.ifValid(AGENT_SANDBOX)) return [];
  const unsupported = confined
    .filter(({ clone }) => existsSync(join(clone, '.git', 'reftable')))
    .map(({ clone }) => ({
      what: `${clone} keeps its refs in a reftable, which the sandbox cannot share out by branch.`,
      fix: 'Run git refs migrate --ref-format=files there.',
    }));
  return [obstacleToSandbox(host.variables) ?? [], unsupported]
    .flat()
    .map(({ what, fix }) => ({ what, fix: `${fix} ${WITHOUT}` }));
}

export function sandboxFor(
  { slug, settings }: ConfiguredTarget,
  targets: readonly ConfiguredTarget[],
  environment: Pick<Environment, 'home' | 'settings' | 'hidden'>,
  worktreesDirectory: string,
): Sandbox | undefined {
  if (!settings.get(AGENT_SANDBOX)) return undefined;
  return new Sandbox({
    env: settings.variables,
    read: settings.get(SANDBOX_READ),
    write: settings.get(SANDBOX_WRITE),
    store: join(worktreesDirectory, '.sandbox', slug),
    hidden: [
      ...ownFiles(environment),
      ...(environment.hidden ?? []),
      worktreesDirectory,
      ...targets.flatMap((target) => [target.clone, ...credentialFilesOf(target.slug, environment.settings)]),
      // A repository's file may be a link that leads out of their folder.
      ...targets.flatMap(({ path }) => path ?? []),
    ],
  });
}

/** Where the daemon keeps its settings, its keys and its records. */
function ownFiles(environment: Pick<Environment, 'home' | 'settings'>): string[] {
  const { logDirectory, audit, analytics, trajectories } = recordPaths(environment);
  const key = environment.settings.get(TEMPORAL_CERT_KEY);
  const settings = [join(environment.home, '.env'), repoSettingsDirectoryOf(environment)];
  return [...settings, logDirectory, audit, analytics, trajectories, key].filter((path) => path !== undefined);
}
