import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import type { Scenario } from '../scenario.ts';

const PROGRAM = resolve(import.meta.dirname, '../../../../apps/dashboard/bench/main.ts');

/** That program prints its own figures. */
export const dashboard: Scenario = {
  name: 'dashboard',
  title: 'The dashboard on a million records (needs Chromium)',
  onlyByName: true,
  async run() {
    const child = spawn(process.execPath, ['--import', 'tsx', PROGRAM], { stdio: 'inherit' });
    await once(child, 'exit');
    if (child.exitCode !== 0) throw new Error(`${PROGRAM} failed, or missed its target.`);
    return { figures: [] };
  },
};
