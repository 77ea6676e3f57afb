import { execFile } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Variables, World } from '@org/testing';
import { cli } from './setup.ts';

export interface Outcome {
  readonly code: unknown;
  readonly stdout: string;
  readonly stderr: string;
}

/** A copy of the built CLI outside the source checkout, whose user has exported nothing but what spares time. */
export class Installed {
  readonly cli: string;
  readonly env: Variables;

  constructor(private readonly world: World) {
    cpSync(dirname(cli), world.path('install/dist'), { recursive: true });
    writeFileSync(world.path('install/package.json'), '{ "type": "module" }');
    symlinkSync(join(cli, '../../node_modules'), world.path('install/node_modules'));
    this.cli = world.path('install/dist/orchestrator.js');
    const { PATH, HOME, GITHUB_PACING, CI_GRACE_SECONDS, DASHBOARD_ADDRESS } = world.settings;
    this.env = { PATH, HOME, GITHUB_PACING, CI_GRACE_SECONDS, DASHBOARD_ADDRESS };
  }

  /** A path in the user's config folder. */
  path(relative: string): string {
    return this.world.path(`home/.config/${relative}`);
  }

  read(relative: string): string {
    return readFileSync(this.path(relative), 'utf8');
  }

  run(args: string[], { input = '', cwd = this.world.clone, env = {} } = {}): Promise<Outcome> {
    return new Promise((resolve) => {
      const options = { cwd, env: { ...this.env, ...env } };
      const child = execFile(process.execPath, [this.cli, ...args], options, (error, stdout, stderr) =>
        resolve({ code: error ? error.code : 0, stdout, stderr }),
      );
      child.stdin?.on('error', () => {}).end(input);
    });
  }
}
