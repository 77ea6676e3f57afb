import { join } from 'node:path';
import type { Settings } from '@org/config';
import type { Observer } from '@org/engine';
import { definePlugin, type Plugin } from '@org/registry';
import { Board, type Log, type Redact } from '@org/telemetry';
import { ANALYTICS_LOG_PATH, EVENT_LOG_PATH } from '../settings.ts';
import { analyticsSink, auditSink } from './event-files.ts';

export interface RecordsOptions {
  readonly settings: Settings;
  readonly plugins: readonly Plugin[];
  readonly logDirectory: string;
  readonly log: Log;
  readonly redact: Redact;
}

/** All that the daemon writes down for operators. */
export interface Records {
  /** Holds the sinks. */
  readonly plugin: Plugin;
  readonly observer: Observer;
}

export function openRecords({ settings, logDirectory, redact }: RecordsOptions): Records {
  const board = new Board(logDirectory);
  return {
    plugin: eventFiles(settings, logDirectory, redact),
    observer: {
      show: (card) => board.show(card),
      drop: (repo, issue) => board.drop(repo, issue),
      polled() {},
      watch: () => ({ event() {}, end: () => ({}) }),
    },
  };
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
