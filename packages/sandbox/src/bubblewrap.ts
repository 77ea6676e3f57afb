import type { Environment } from '@org/processes';
import which from 'which';
import { mountArguments, type Mount } from './mounts.ts';

/** Root would otherwise keep its capabilities. There is no `--new-session`: every caller starts a session already. */
const ISOLATION = ['--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'];

export function findProgram(name: string, env: Environment): string | undefined {
  return which.sync(name, { nothrow: true, path: env['PATH'] }) ?? undefined;
}

/**
 * The words before a command that ends with the daemon. SIGTERM to the process group must reach the command alone,
 * since bubblewrap would answer it by killing everything at once.
 */
export function supervised(bwrap: string, mounts: readonly Mount[], cwd: string): string[] {
  const sandbox = [bwrap, '--die-with-parent', ...layout(mounts, cwd)];
  return ['/usr/bin/env', '--ignore-signal=TERM', ...sandbox, '/usr/bin/env', '--default-signal=TERM'];
}

/** The words before a short command that may outlive the daemon, so as to leave no lock. Its children end with it. */
export function unsupervised(bwrap: string, mounts: readonly Mount[], cwd: string): string[] {
  return [bwrap, '--as-pid-1', ...layout(mounts, cwd)];
}

function layout(mounts: readonly Mount[], cwd: string): string[] {
  return [...ISOLATION, ...mountArguments(mounts), '--proc', '/proc', '--dev', '/dev', '--chdir', cwd, '--'];
}
