import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import type { Scenario } from '../scenario.ts';

const ROOT = resolve(import.meta.dirname, '../../../..');

/** A benchmark that prints its own figures, and exits with 1 if it misses its target. */
function program(name: string, title: string, path: string): Scenario {
  return {
    name,
    title,
    onlyByName: true,
    async run() {
      const child = spawn(process.execPath, ['--import', 'tsx', path], { cwd: ROOT, stdio: 'inherit' });
      await once(child, 'exit');
      if (child.exitCode !== 0) throw new Error(`${path} failed, or missed its target.`);
      return { figures: [] };
    },
  };
}

export const programs: readonly Scenario[] = [
  program('dashboard', 'The dashboard on a million records (needs Chromium)', 'apps/dashboard/bench/main.ts'),
  program('fleet', 'Three hosts against one (needs Temporal)', 'tools/bench/src/fleet.ts'),
];
