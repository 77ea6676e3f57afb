import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Log } from '@org/telemetry';

/** Resolves once the source checkout's branch has new commits that it can fast-forward to, or on shutdown. */
export async function sourceUpdate(
  root: string,
  branch: string,
  everyMs: number,
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  // This is the operator's own checkout, so their own git configuration and login apply.
  const git = async (...args: string[]): Promise<string> => {
    const options = { cwd: root, signal, env: { ...process.env, GIT_TERMINAL_PROMPT: '0' } };
    return (await promisify(execFile)('git', args, options)).stdout.trim();
  };
  const running = await git('rev-parse', 'HEAD').catch(() => 'HEAD');
  let complained = false;
  while (!signal.aborted) {
    try {
      await sleep(everyMs, undefined, { signal });
      await git('fetch', '--quiet', 'origin', `+refs/heads/${branch}:refs/remotes/origin/${branch}`);
      const [ours, theirs] = (await git('rev-list', '--left-right', '--count', `${running}...origin/${branch}`)).split(
        /\s+/,
      );
      if (ours === '0' && theirs !== '0') return;
    } catch (error) {
      if (!complained && !signal.aborted) log.warn(`The source cannot be checked for updates. ${String(error)}`);
      complained = true;
    }
  }
}
