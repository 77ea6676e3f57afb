import { mkdirSync } from 'node:fs';
import { createStream } from 'rotating-file-stream';
import { Logger } from 'tslog';
import type { Redact } from './redact.ts';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export type Log = Readonly<Record<LogLevel, (message: string) => void>> & {
  /** The same subject on the channel `orchestrator.<name>`. Operators filter on these names. */
  channel(name: string): Log;
  /** The same channel for one repository or issue. */
  about(subject: string): Log;
};

export interface LogOptions {
  readonly level: LogLevel;
  readonly directory: string;
  readonly redact: Redact;
}

interface Entry {
  readonly level: LogLevel;
  readonly channel: string;
  readonly subject?: string;
  readonly text: string;
}

/** Logs to stderr and to a rotating `orchestrator.log`. */
export function openLog({ level, directory, redact }: LogOptions): { log: Log; close: () => Promise<void> } {
  mkdirSync(directory, { recursive: true });
  const file = createStream('orchestrator.log', { path: directory, size: '10M', rotate: 5 });
  file.on('error', (error) => process.stderr.write(`The log file cannot be written: ${error.message}\n`));

  const logger = new Logger<Entry>({ type: 'hidden', minLevel: level.toUpperCase() as Uppercase<LogLevel> });
  logger.attachTransport({
    write(entry) {
      const line = format({ ...entry, text: redact(entry.text) });
      process.stderr.write(line);
      if (file.writable) file.write(line);
    },
  });

  const scoped = (channel: string, subject?: string): Log => {
    const at = (severity: LogLevel) => (text: string) =>
      void logger[severity]({ level: severity, channel, subject, text } satisfies Entry);
    return {
      debug: at('debug'),
      info: at('info'),
      warn: at('warn'),
      error: at('error'),
      channel: (name) => scoped(`orchestrator.${name}`, subject),
      about: (other) => scoped(channel, other),
    };
  };
  return { log: scoped('orchestrator'), close: () => new Promise((resolve) => file.end(resolve)) };
}

function format({ level, channel, subject, text }: Entry): string {
  // One entry is one line, so quoted text can neither forge an entry nor drive the terminal.
  const line = text.trim().replaceAll(/\p{Cc}+/gu, ' ');
  return `${new Date().toISOString()} ${level.toUpperCase().padEnd(5)} ${channel} ${subject ? `${subject}: ` : ''}${line}\n`;
}
