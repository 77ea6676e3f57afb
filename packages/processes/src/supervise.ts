import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { TAG_VARIABLE, reap, signal } from './reap.ts';
import type { Environment } from './environment.ts';

const KILL_AFTER_MS = 5000;
const PIPE_GRACE_MS = 1000;
const EXIT_GRACE_MS = 3000;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Launch {
  readonly cwd: string;
  readonly env: Environment;
  /** The words to put before the command, such as a sandbox's. They must let SIGTERM through to it. */
  readonly wrapper?: readonly string[];
  /** Marks the run's processes, so that they can be found after it, or after a crash of ours. */
  readonly tag: string;
  readonly timeoutMs: number;
  /** How long the child may show no progress. Absent or 0, there is no such limit. */
  readonly idleMs?: number;
  /** Aborts on shutdown. */
  readonly signal: AbortSignal;
}

export interface Exit {
  /** Shell-style: 128 plus the signal's number for a process that was killed. */
  readonly exitCode: number;
  /** `timeout` is either limit. `finished` means that the child had no more to give, but did not exit. */
  readonly stoppedBy?: 'timeout' | 'shutdown' | 'finished';
}

/** How the reader of a child's output tells the supervisor what it sees. */
export interface Watch {
  /** Starts the idle limit anew, and takes back `finished`. */
  progress(): void;
  /** Stops the child unless it exits within the grace. Saying it again does not prolong that. */
  finished(graceMs?: number): void;
}

type Timer = 'total' | 'idle' | 'grace' | 'kill';

export function commandLine({ wrapper = [] }: Launch, program: string, args: readonly string[]): [string, string[]] {
  const [first = program, ...rest] = [...wrapper, program, ...args];
  return [first, rest];
}

export function spawnOptions({ cwd, env, tag }: Launch): { cwd: string; env: Environment; detached: true } {
  return { cwd, env: { ...env, [TAG_VARIABLE]: tag }, detached: true };
}

/** Waits for a child started with `spawnOptions`. When this resolves, nothing that the child started is running. */
export async function supervise(child: ChildProcess, launch: Launch, observe: (watch: Watch) => void): Promise<Exit> {
  const signalGroup = (name: NodeJS.Signals): void => {
    if (child.pid !== undefined) signal(-child.pid, name);
  };
  const timers = new Map<Timer, NodeJS.Timeout>();
  let exited = false;
  const schedule = (name: Timer, ms: number, act: () => void): void => {
    clearTimeout(timers.get(name));
    // Output is still read after the exit, when the process id may be another's.
    if (!exited) timers.set(name, setTimeout(act, Math.min(ms, LONGEST_TIMER_MS)));
  };
  const cancel = (name: Timer): void => {
    clearTimeout(timers.get(name));
    timers.delete(name);
  };
  let stoppedBy: Exit['stoppedBy'];
  const stop = (cause: Exit['stoppedBy']): void => {
    if (stoppedBy) return;
    stoppedBy = cause;
    signalGroup('SIGTERM');
    schedule('kill', KILL_AFTER_MS, () => signalGroup('SIGKILL'));
  };
  const watch: Watch = {
    progress() {
      cancel('grace');
      if (launch.idleMs) schedule('idle', launch.idleMs, () => stop('timeout'));
    },
    finished(graceMs = EXIT_GRACE_MS) {
      cancel('idle');
      if (!timers.has('grace')) schedule('grace', graceMs, () => stop('finished'));
    },
  };
  const onShutdown = (): void => stop('shutdown');
  schedule('total', launch.timeoutMs, () => stop('timeout'));
  watch.progress();
  observe(watch);
  launch.signal.addEventListener('abort', onShutdown);
  if (launch.signal.aborted) onShutdown();

  const closed = new Promise((resolve) => child.once('close', resolve));
  try {
    await once(child, 'exit');
  } finally {
    exited = true;
    for (const timer of timers.values()) clearTimeout(timer);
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
