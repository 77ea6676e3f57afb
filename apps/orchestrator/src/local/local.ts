import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Dashboard } from '@org/dashboard';
import { localRoutes, type LocalProject, type Standing } from '@org/dashboard/local';
import { AGENT_SPECS } from '@org/engine';
import { messageOf, type LogLevel } from '@org/telemetry';
import { openDashboard } from '../dashboard/open.ts';
import { loadEnvironment, type Environment } from '../environment.ts';
import { withHost, type Host } from '../host.ts';
import { AGENT_SANDBOX } from '../sandbox-settings.ts';
import { serveCommand } from '../serve.ts';
import { plain, print } from '../terminal.ts';
import { BaseBranch } from './base-branch.ts';
import { claimDataFolder, dataRoot } from './data-folder.ts';
import { localEnvironment } from './environment.ts';
import { openForge, YOU } from './forge.ts';
import { UsersClone } from './users-clone.ts';

const FOLLOW_EVERY_MS = 2000;

export interface LocalOptions {
  readonly directory: string;
  readonly base?: string;
  readonly port: number;
  readonly logLevel: LogLevel;
  /** These three are for the demo. */
  readonly root?: string;
  readonly environment?: Environment;
  readonly prepare?: (project: LocalProject) => void;
}

/** Serves a clone from a forge of its own, until a signal comes. Resolves with the exit code. */
export async function runLocal(options: LocalOptions): Promise<number> {
  const { root = dataRoot(), environment: real = loadEnvironment() } = options;
  const clone = await UsersClone.at(options.directory);
  const folder = claimDataFolder(clone, root);
  const opened = await openForge(folder, clone, options.base);
  const { forge, repo } = opened;
  try {
    const base = new BaseBranch(clone, forge, repo);
    if (options.base && options.base !== repo.defaultBranch) await base.changeTo(options.base);
    const project = { repo, you: YOU, clone: clone.directory, base, save: () => forge.save() };
    options.prepare?.(project);
    const environment = await localEnvironment(real, clone, opened);
    const command = (host: Host): Promise<number> => {
      host.log.debug(`The forge is at ${forge.url}`);
      return serve(host, project, folder, options.port);
    };
    return await withHost(options.logLevel, command, environment);
  } finally {
    await forge.close();
  }
}

async function serve(
  host: Host,
  project: LocalProject & { base: BaseBranch },
  folder: string,
  port: number,
): Promise<number> {
  const { base } = project;
  base.onChange = (standing) => report(host, standing);
  await base.deliver();
  const dashboard = await dashboardOf(host, project, port);
  greet(host, project, folder, dashboard);

  const served = new AbortController();
  const following = (async (): Promise<void> => {
    while (await sleep(FOLLOW_EVERY_MS, true, { signal: served.signal }).catch(() => false)) await base.follow();
  })();
  try {
    return await serveCommand(host, false);
  } finally {
    served.abort();
    await Promise.all([dashboard.close(), following]);
  }
}

function dashboardOf(host: Host, project: LocalProject, port: number): Promise<Dashboard> {
  // A tab that is left open goes on sending its key to the old port, where an agent may be listening by then.
  rmSync(join(host.logDirectory, 'dashboard.key'), { force: true });
  const more = { local: localRoutes(project), daemon: host.records };
  return openDashboard(host, { hostname: '127.0.0.1', port }, more).catch((error: unknown) => {
    throw new Error(`The dashboard cannot use port ${port} (${messageOf(error)}). Give another with --port.`);
  });
}

function greet(
  { settings, targets, log, redact }: Host,
  { repo, clone }: LocalProject,
  folder: string,
  { link }: Dashboard,
): void {
  const own = targets[0]?.settings ?? settings;
  const agents = Object.entries(AGENT_SPECS).map(([role, spec]) => `${own.get(spec).backend} as ${role}`);
  if (!own.get(AGENT_SANDBOX))
    log.warn('The sandbox is off, so agents can reach your clone, the stored issues and the key that merges.');
  const lines = [
    `Working on ${repo.defaultBranch} of ${clone}, with ${agents.join(', ')}.`,
    `Issues and branches are kept in ${folder}.`,
  ];
  print(...lines.map(redact), `The dashboard is at ${link}`);
}

function report({ log }: Host, standing: Standing): void {
  if (standing.kind === 'in_step') log.info('Your clone has every merge.');
  else log.warn(plain('command' in standing ? `${standing.message} Run: ${standing.command}` : standing.message));
}
