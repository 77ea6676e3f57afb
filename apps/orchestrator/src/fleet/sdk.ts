import { readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type * as Temporal from '@org/scheduler-temporal';
import { quote } from 'shlex';

/** Loads the one package that needs Temporal's SDK, which is not installed with the product. */
export async function loadTemporal(): Promise<typeof Temporal> {
  try {
    return await import('@org/scheduler-temporal');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new Error(`TEMPORAL_ADDRESS is set, and Temporal's SDK is not installed. Run:\n  ${installCommand()}`, {
      cause: error,
    });
  }
}

function installCommand(): string {
  // The bundle lives in `dist`, one level below the package's root.
  const root = resolve(import.meta.dirname, '..');
  const { peerDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as {
    peerDependencies: Record<string, string>;
  };
  const packages = ['client', 'worker', 'workflow']
    .map((name) => `@temporalio/${name}@${peerDependencies[`@temporalio/${name}`]}`)
    .join(' ');
  if (basename(dirname(root)) !== 'node_modules') return `npm ci --prefix ${quote(root)}`;
  const holder = resolve(root, '../..');
  // npm keeps global packages in `<prefix>/lib/node_modules`.
  return basename(holder) === 'lib'
    ? `npm install --global --prefix ${quote(dirname(holder))} ${packages}`
    : `npm install --prefix ${quote(holder)} ${packages}`;
}
