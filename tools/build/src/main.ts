import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from './build.ts';
import type { Program } from './bundle.ts';

const ROOT = resolve(import.meta.dirname, '../../..');
const CLI: Program = { name: 'orchestrator', entry: 'apps/orchestrator/src/main.ts' };
const DEMO: Program = { name: 'demo', entry: 'tools/demo/src/main.ts' };

const { values } = parseArgs({ options: { clean: { type: 'boolean', default: false } } });

try {
  await build(ROOT, existsSync(join(ROOT, DEMO.entry)) ? [CLI, DEMO] : [CLI], values);
} catch (error) {
  // esbuild has already printed its own errors, with their source lines.
  if (!(error instanceof Error && 'errors' in error)) throw error;
  process.exitCode = 1;
}
