import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from './build.ts';
import type { Program } from './bundle.ts';

const ROOT = resolve(import.meta.dirname, '../../..');
const PROGRAMS: readonly Program[] = [
  { name: 'orchestrator', entry: 'apps/orchestrator/src/main.ts' },
  { name: 'plugin', entry: 'apps/orchestrator/src/authors/published-types.ts', kind: 'types' },
  { name: 'testing', entry: 'packages/testing/src/index.ts', kind: 'library' },
  { name: 'dashboard-worker', entry: 'apps/dashboard/src/worker/main.ts' },
  { name: 'dashboard/app', entry: 'apps/dashboard/src/client/main.tsx', kind: 'page' },
  { name: 'fleet-workflow', entry: 'packages/scheduler-temporal/src/workflow.ts', kind: 'workflow' },
];

const { values } = parseArgs({ options: { clean: { type: 'boolean', default: false }, types: { type: 'boolean' } } });

try {
  await build(
    ROOT,
    PROGRAMS.filter(({ entry }) => existsSync(join(ROOT, entry))),
    values,
  );
} catch (error) {
  // esbuild has already printed its own errors, with their source lines.
  if (!(error instanceof Error && 'errors' in error)) throw error;
  process.exitCode = 1;
}
