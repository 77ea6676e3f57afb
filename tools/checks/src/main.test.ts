import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, type Files } from '../test/scratch.ts';

const SOUND: Files = {
  'package.json': '{ "name": "root", "workspaces": ["packages/*"] }',
  'packages/a/package.json': '{ "name": "a", "nx": { "tags": ["layer:ground"] } }',
  'packages/a/src/a.test.ts': "test('ZZZ-1', body);",
  'docs/guarantees.md': '- **ZZZ-1** It holds.',
};

test.each<[string, Files, number]>([
  ['layers: ok\nguarantees: ok', {}, 0],
  ['layers: failed\n  packages/a/src/a.ts:1', { 'packages/a/src/a.ts': "import 'zx';" }, 1],
  ['guarantees: failed\n  docs/guarantees.md:1', { 'packages/a/src/a.test.ts': '' }, 1],
])('the exit code follows the report %j', (report, changes, status) => {
  const args = ['--import', 'tsx', join(import.meta.dirname, 'main.ts'), scratch({ ...SOUND, ...changes })];
  expect(spawnSync(process.execPath, args, { encoding: 'utf8' })).toMatchObject({
    status,
    stdout: expect.stringContaining(report),
  });
});
