import { spawnSync } from 'node:child_process';
import type { Environment } from '@org/processes';
import { findProgram, supervised } from './bubblewrap.ts';
import { systemMounts } from './system.ts';

/** Why no sandbox can be made here, if none can. It finds out by making one. */
export function obstacleToSandbox(
  env: Environment,
  platform: string = process.platform,
): { readonly what: string; readonly fix: string } | undefined {
  if (platform !== 'linux') {
    return { what: `The sandbox needs Linux, and this is ${platform}.`, fix: 'Run it in a Linux virtual machine.' };
  }
  const bwrap = findProgram('bwrap', env);
  if (!bwrap) {
    return {
      what: 'The sandbox needs bubblewrap, and there is no bwrap on PATH.',
      fix: 'Install it: apt-get install bubblewrap, or dnf install bubblewrap.',
    };
  }
  const [command = '', ...args] = supervised(bwrap, systemMounts({}, '/tmp'), '/');
  const { status, stderr, error } = spawnSync(command, [...args, '/usr/bin/env'], {
    env: { PATH: env['PATH'] },
    encoding: 'utf8',
    timeout: 60_000,
  });
  if (status === 0) return undefined;
  const cause = error?.message ?? stderr.trim().split('\n', 1)[0] ?? '';
  return {
    what: `The sandbox does not start: ${cause.replace(/\.$/, '')}.`,
    fix: cause.includes('ignore-signal')
      ? 'Install GNU coreutils 8.31 or later.'
      : 'Allow this user to make user namespaces; docs/security.md has the commands for Debian, Ubuntu and containers.',
  };
}
