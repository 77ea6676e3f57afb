import { join } from 'node:path';
import type { Settings } from '@org/config';
import { PASS_ENV, serve } from '@org/engine';
import { secretsIn } from '@org/processes';
import { definePlugin, Registry, type Plugin } from '@org/registry';
import { LocalScheduler } from '@org/scheduler';
import { openLog, redactor, type LogLevel, type Redact } from '@org/telemetry';
import { connect } from './connections.ts';
import { loadEnvironment } from './environment.ts';
import { analyticsSink, auditSink } from './event-files.ts';
import { describeProblems, preflight } from './preflight.ts';
import * as host from './settings.ts';
import { watchForShutdown } from './shutdown.ts';

/** Puts the product together and runs it. Resolves with the exit code. */
export async function serveCommand({ once, logLevel }: { once: boolean; logLevel: LogLevel }): Promise<number> {
  const environment = loadEnvironment();
  const { settings } = environment;
  const { plugins, targets, warnings, problems } = await preflight(environment);
  const redact = redactor([
    ...secretsOf(settings),
    ...targets.flatMap((target) => [target.token, ...secretsOf(target.settings)]),
  ]);
  if (problems.length > 0) {
    process.stderr.write(redact([...warnings, describeProblems(problems)].join('\n')));
    return 1;
  }

  const directory = settings.get(host.LOG_DIR) ?? join(environment.home, 'logs');
  const { log, close } = openLog({ level: logLevel, directory, redact });
  for (const warning of warnings) log.warn(warning);
  const registry = new Registry([...plugins, eventFiles(settings, directory, redact)]);
  const shutdown = watchForShutdown(log, settings.get(host.SHUTDOWN_GRACE_SECONDS));
  const limits = {
    global: settings.get(host.MAX_PARALLEL_GLOBAL),
    perRepository(repo: string): number {
      const target = targets.find(({ slug }) => slug === repo);
      return target?.limit ?? (target?.settings ?? settings).get(host.MAX_PARALLEL_PER_REPO);
    },
  };

  const allServed = await serve({
    repositories: connect(targets, { registry, settings, log, redact }),
    scheduler: (pass) => new LocalScheduler(pass, limits),
    paced: settings.get(host.GITHUB_PACING),
    once,
    signal: shutdown.signal,
  });
  if (shutdown.signal.aborted) log.info('Drained.');
  await close();
  return shutdown.exitCode() ?? (allServed ? 0 : 1);
}

function secretsOf(settings: Settings): string[] {
  const passed = settings.ifValid(PASS_ENV) ?? [];
  return secretsIn(settings.variables, (name) => passed.includes(name));
}

function eventFiles(settings: Settings, logDirectory: string, redact: Redact): Plugin {
  const files = [
    { sink: auditSink, path: settings.get(host.EVENT_LOG_PATH), name: 'events.jsonl' },
    { sink: analyticsSink, path: settings.get(host.ANALYTICS_LOG_PATH), name: 'analytics.jsonl' },
  ];
  const sinks = files.flatMap(({ sink, path, name }) =>
    path ? [sink(path === true ? join(logDirectory, name) : path, redact)] : [],
  );
  return definePlugin({ name: 'event-files', sinks });
}
