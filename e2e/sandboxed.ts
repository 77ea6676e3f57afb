import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { obstacleToSandbox } from '@org/sandbox';
import type { World, WorldOptions } from '@org/testing';
import { beforeEach } from 'vitest';
import { worldWith } from './setup.ts';

/** Skips the tests around it, with the reason, if something that they need is missing. In CI they fail instead. */
export function needsSandbox(otherObstacle?: string): void {
  const obstacle = obstacleToSandbox(process.env)?.what ?? otherObstacle;
  beforeEach(({ skip }) => {
    if (obstacle && process.env['CI']) throw new Error(obstacle);
    skip(obstacle !== undefined, obstacle);
  });
}

/** A world with the product's own default, which is the sandbox. */
export function sandboxedWorld(options: Omit<WorldOptions, 'cli'> = {}): Promise<World> {
  return worldWith({ ...options, settings: { AGENT_SANDBOX: undefined, ...options.settings } });
}

/** Writes an executable file, and the folders above it. */
export function plant(path: string, text: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
  return path;
}
