import { resolve } from 'node:path';
import { checkGuarantees, checkLayers } from './index.ts';

const CHECKS = { layers: checkLayers, guarantees: checkGuarantees };

const root = process.argv[2] ?? resolve(import.meta.dirname, '../../..');

for (const [name, check] of Object.entries(CHECKS)) {
  const problems = check(root);
  console.log(`${name}: ${problems.length === 0 ? 'ok' : 'failed'}`);
  for (const problem of problems) console.log(`  ${problem}`);
  if (problems.length > 0) process.exitCode = 1;
}
