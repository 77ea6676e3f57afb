import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { World, type WorldOptions } from '@org/testing';
import { onTestFinished } from 'vitest';

export const cli = fileURLToPath(new URL('../dist/orchestrator.js', import.meta.url));

/** A world that is closed when the test ends. */
export async function worldWith(options: Omit<WorldOptions, 'cli'> = {}): Promise<World> {
  const world = await World.create({ cli, ...options });
  onTestFinished(() => world.close());
  return world;
}

/** For a script whose run should last until it is stopped. */
export function forever(): Promise<never> {
  return new Promise(() => {});
}

/** A zombie that nobody has collected yet counts as ended. */
export function isRunning(pid: number): boolean {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  return stdout.trim() !== '' && !stdout.trim().startsWith('Z');
}
