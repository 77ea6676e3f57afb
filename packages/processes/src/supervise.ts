import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { TAG_VARIABLE, reap, signal } from './reap.ts';
import type { Environment } from './environment.ts';

const KILL_AFTER_MS = 5000;
const PIPE_GRACE_MS = 1000;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Launch {
  readonly cwd: string;
  readonly env: Environment;
  /** Marks the run's processes, so that they can be found after it, or after a crash of ours. */
  readonly tag: string;
  readonly timeoutMs: number;
  /** Aborts on shutdown. */
  readonly signal: AbortSignal;
}

export interface Exit {
  /** Shell-style: 128 plus the signal's number for a process that was killed. */
  readonly exitCode: number;
  readonly stoppedBy?: 'timeout' | 'shutdown';
}

export function spawnOptions({ cwd, env, tag }: Launch): { cwd: string; env: Environment; detached: true } {
  return { cwd, env: { ...env, [TAG_VARIABLE]: tag }, detached: true };
}

/** Waits for a child started with `spawnOptions`. When this resolves, nothing that the child started is running. */
export async function supervise(child: ChildProcess, launch: Launch): Promise<Exit> {
  const signalGroup = (name: NodeJS.Signals): void => {
    if (child.pid !== undefined) signal(-child.pid, name);
  };
  let stoppedBy: Exit['stoppedBy'];
  const timers: NodeJS.Timeout[] = [];
  const stop = (cause: Exit['stoppedBy']): void => {
    stoppedBy ??= cause;
    signalGroup('SIGTERM');
    timers.push(setTimeout(() => signalGroup('SIGKILL'), KILL_AFTER_MS));
  };
  const onShutdown = (): void => stop('shutdown');
  timers.push(setTimeout(() => stop('timeout'), Math.min(launch.timeoutMs, LONGEST_TIMER_MS)));
  launch.signal.addEventListener('abort', onShutdown);
  if (launch.signal.aborted) onShutdown();

  const closed = new Promise((resolve) => child.once('close', resolve));
  try {
    await once(child, 'exit');
  } finally {
    for (const timer of timers) clearTimeout(timer);
    launch.signal.removeEventListener('abort', onShutdown);
  }
  signalGroup('SIGKILL');
  await reap(launch.tag);
  // A process that could not be found may still hold the pipes open.
  await Promise.race([closed, sleep(PIPE_GRACE_MS, undefined, { ref: false })]);
  child.stdout?.destroy();
  child.stderr?.destroy();
  return { exitCode: child.exitCode ?? 128 + constants.signals[child.signalCode ?? 'SIGKILL'], stoppedBy };
}
