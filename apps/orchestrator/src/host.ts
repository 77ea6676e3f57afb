import type { Setting, Settings } from '@org/config';
import { PASS_ENV, type RepositorySetup } from '@org/engine';
import { secretsIn } from '@org/processes';
import { Registry, type Plugin } from '@org/registry';
import { openLog, redactor, type Log, type LogLevel, type Redactor } from '@org/telemetry';
import { connect } from './connections.ts';
import { loadEnvironment, logDirectoryOf, type Environment } from './environment.ts';
import { secretsOfLogin } from './logins.ts';
import { builtInPlugins } from './plugins.ts';
import { preflight, type ConfiguredTarget } from './preflight.ts';
import { openRecords, type Records } from './records/records.ts';
import { refuseOver } from './refusals.ts';
import { SHUTDOWN_GRACE_SECONDS } from './settings.ts';
import { watchForShutdown } from './shutdown.ts';

/** The product, put together. */
export interface Host {
  readonly home: string;
  readonly settings: Settings;
  readonly targets: readonly ConfiguredTarget[];
  readonly repositories: readonly RepositorySetup[];
  readonly registry: Registry;
  readonly logDirectory: string;
  readonly records: Records;
  readonly log: Log;
  readonly redact: Redactor;
  /** Aborts on shutdown. */
  readonly signal: AbortSignal;
}

/** Puts the product together and runs a command on it. Resolves with the exit code. */
export async function withHost(
  logLevel: LogLevel,
  command: (host: Host) => Promise<number>,
  environment: Environment = loadEnvironment(),
): Promise<number> {
  const { home, settings } = environment;
  const early: string[] = [];
  let warnOfPlugin = (fault: string): void => void early.push(fault);
  const { plugins, targets, warnings, problems } = await preflight(environment, (fault) => warnOfPlugin(fault));
  const redact = redactorFor(settings, targets, plugins);
  if (problems.length > 0) for (const warning of warnings) console.error(redact(warning));
  refuseOver(problems, redact);

  const logDirectory = logDirectoryOf(environment);
  const { log, close } = openLog({ level: logLevel, directory: logDirectory, redact });
  warnOfPlugin = log.channel('plugins').warn;
  for (const warning of [...warnings, ...early]) log.warn(warning);
  const records = openRecords({ home, settings, log, redact }, plugins);
  const registry = new Registry([...plugins, records.plugin]);
  const shutdown = watchForShutdown(log, settings.get(SHUTDOWN_GRACE_SECONDS));
  const repositories = connect(targets, { registry, log, redact, observer: records.observer }, environment);
  const { signal } = shutdown;
  const host = { home, settings, targets, repositories, registry, logDirectory, records, log, redact, signal };
  const code = await command(host);
  if (signal.aborted) log.info('Drained.');
  await close();
  return shutdown.exitCode() ?? code;
}

export function redactorFor(
  settings: Settings,
  targets: readonly ConfiguredTarget[],
  plugins: readonly Plugin[] = builtInPlugins,
): Redactor {
  const declared = plugins.flatMap((plugin) => plugin.settings ?? []).filter(({ secret }) => secret);
  return redactor([
    ...secretsOf(settings, declared),
    ...targets.flatMap((target) => [...secretsOfLogin(target.login), ...secretsOf(target.settings, declared)]),
  ]);
}

function secretsOf(settings: Settings, declared: readonly Setting[]): string[] {
  const passed = settings.ifValid(PASS_ENV) ?? [];
  const names = [...passed, ...declared.map(({ name }) => name)];
  return secretsIn(settings.variables, (name) => names.includes(name));
}
