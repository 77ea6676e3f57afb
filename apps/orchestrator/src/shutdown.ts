import { Socket } from 'node:net';
import { constants } from 'node:os';
import type { Log } from '@org/telemetry';

type StopSignal = 'SIGINT' | 'SIGTERM' | 'SIGHUP';

export interface Shutdown {
  readonly signal: AbortSignal;
  /** Shell-style, once a stop has been asked for. */
  exitCode(): number | undefined;
}

/** Turns the first signal into a drain, with a forced exit behind it. */
export function watchForShutdown(log: Log, graceSeconds: number): Shutdown {
  const controller = new AbortController();
  let exitCode: number | undefined;

  // Later signals are ignored: a terminal and a wrapper such as npm each send one for the same Ctrl-C.
  const drain = (name: StopSignal): void => {
    if (exitCode !== undefined) return;
    exitCode = 128 + constants.signals[name];
    log.info(`${name}: draining, for at most ${graceSeconds} s.`);
    controller.abort();
    setTimeout(() => {
      log.warn('The drain took too long. Whatever is unfinished is picked up at the next start.');
      process.exit(exitCode);
    }, graceSeconds * 1000).unref();
  };
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(name, () => drain(name));

  // Under nx a launcher keeps us out of nx's process tree, and passes its signals on through a pipe.
  const fd = Number(process.env['ORCHESTRATOR_DRAIN_FD']);
  if (fd > 2) {
    new Socket({ fd, readable: true, writable: false })
      .on('data', (data) => drain(String(data).includes('SIGINT') ? 'SIGINT' : 'SIGTERM'))
      .on('close', () => drain('SIGTERM'))
      .on('error', () => drain('SIGTERM'));
  }
  // A closed terminal must not turn the drain into a crash.
  process.stderr.on('error', () => {});
  return { signal: controller.signal, exitCode: () => exitCode };
}
