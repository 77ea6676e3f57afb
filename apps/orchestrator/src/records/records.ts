import type { Observer } from '@org/engine';
import { definePlugin, type Plugin } from '@org/registry';
import { Board, type Health } from '@org/telemetry';
import type { Host } from '../host.ts';
import { HOST_NAME } from '../settings.ts';
import { analyticsSink, auditSink } from './event-files.ts';
import { Metrics } from './metrics.ts';
import { recordPaths, type RecordPaths } from './paths.ts';
import { Pulse } from './pulse.ts';
import { ANALYTICS_DB_URL, secretsOfDatabase } from './settings.ts';
import { watchRun } from './watch-run.ts';

type Surroundings = Pick<Host, 'home' | 'settings' | 'log' | 'redact'>;

/** All that the daemon writes down for operators. */
export interface Records {
  /** Holds the sinks. */
  readonly plugin: Plugin;
  readonly observer: Observer;
  readonly paths: RecordPaths;
  readonly pulse: Pulse;
  health(): Health;
  /** In Prometheus's text format, version 0.0.4. */
  metrics(): Promise<string>;
}

export function openRecords({ home, settings, log, redact }: Surroundings, plugins: readonly Plugin[]): Records {
  for (const secret of secretsOfDatabase(settings.get(ANALYTICS_DB_URL))) redact.learn(secret);
  const paths = recordPaths({ home, settings });
  const board = new Board(paths.logDirectory);
  const pulse = new Pulse(settings.get(HOST_NAME));
  const metrics = new Metrics();
  const readers = plugins.flatMap(({ runReaders = [] }) => runReaders);
  const sinks = [
    paths.audit ? [auditSink(paths.audit, redact)] : [],
    paths.analytics ? [analyticsSink(paths.analytics, redact)] : [],
  ].flat();
  return {
    plugin: definePlugin({ name: 'event-files', sinks: [...sinks, (record) => metrics.count(record)] }),
    observer: {
      show: (card) => board.show(card),
      drop: (repo, issue) => board.drop(repo, issue),
      polled(repo, problem) {
        metrics.polled(repo, problem === undefined);
        pulse.polled(repo, problem);
      },
      watch: (run) => watchRun(run, { paths, readers, redact, log }),
    },
    paths,
    pulse,
    health: () => pulse.health(),
    metrics: () => metrics.text(board.cards(), pulse.health()),
  };
}
