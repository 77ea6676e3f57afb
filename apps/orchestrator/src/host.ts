import { join } from 'node:path';
import type { Settings } from '@org/config';
import { PASS_ENV, type RepositorySetup } from '@org/engine';
import { secretsIn } from '@org/processes';
import { definePlugin, Registry, type Plugin } from '@org/registry';
import { openLog, redactor, type Log, type LogLevel, type Redact } from '@org/telemetry';
import { connect } from './connections.ts';
import { loadEnvironment } from './environment.ts';
import { analyticsSink, auditSink } from './event-files.ts';
import { secretsOfLogin } from './logins.ts';
import { describeProblems, preflight, type ConfiguredTarget } from './preflight.ts';
import { ANALYTICS_LOG_PATH, EVENT_LOG_PATH, LOG_DIR, SHUTDOWN_GRACE_SECONDS } from './settings.ts';
import { watchForShutdown } from './shutdown.ts';

/** The product, put together. */
export interface Host {
  readonly home: string;
  readonly settings: Settings;
  readonly targets: readonly ConfiguredTarget[];
  readonly repositories: readonly RepositorySetup[];
  readonly log: Log;
  /** Aborts on shutdown. */
  readonly signal: AbortSignal;
}

/** Puts the product together and runs a command on it. Resolves with the exit code. */
export async function withHost(logLevel: LogLevel, command: (host: Host) => Promise<number>): Promise<number> {
  const environment = loadEnvironment();
  const { settings } = environment;
  const { plugins, targets, warnings, problems } = await preflight(environment);
  const redact = redactor([
    ...secretsOf(settings),
    ...targets.flatMap((target) => [...secretsOfLogin(target.login), ...secretsOf(target.settings)]),
  ]);
  if (problems.length > 0) {
    process.stderr.write(redact([...warnings, describeProblems(problems)].join('\n')));
    return 1;
  }

  const directory = settings.get(LOG_DIR) ?? join(environment.home, 'logs');
  const { log, close } = openLog({ level: logLevel, directory, redact });
  for (const warning of warnings) log.warn(warning);
  const registry = new Registry([...plugins, eventFiles(settings, directory, redact)]);
  const shutdown = watchForShutdown(log, settings.get(SHUTDOWN_GRACE_SECONDS));
  const repositories = connect(targets, { registry, settings, log, redact }, environment.home);
  const code = await command({ home: environment.home, settings, targets, repositories, log, signal: shutdown.signal });
  if (shutdown.signal.aborted) log.info('Drained.');
  await close();
  return shutdown.exitCode() ?? code;
}

function secretsOf(settings: Settings): string[] {
  const passed = settings.ifValid(PASS_ENV) ?? [];
  return secretsIn(settings.variables, (name) => passed.includes(name));
}

function eventFiles(settings: Settings, logDirectory: string, redact: Redact): Plugin {
  const files = [
    { sink: auditSink, path: settings.get(EVENT_LOG_PATH), name: 'events.jsonl' },
    { sink: analyticsSink, path: settings.get(ANALYTICS_LOG_PATH), name: 'analytics.jsonl' },
  ];
  const sinks = files.flatMap(({ sink, path, name }) =>
    path ? [sink(path === true ? join(logDirectory, name) : path, redact)] : [],
  );
  return definePlugin({ name: 'event-files', sinks });
}
