import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { $ } from 'zx';

const ROOT = join(import.meta.dirname, '../../..');
const COPIED = [
  '.gitignore',
  '.local.env',
  '.oxlintrc.json',
  'nx.json',
  'tools/nx-plugin',
  'tsconfig.base.json',
  'tsconfig.json',
  'vitest.config.ts',
];

const testThat = (assertion: string) => `import { expect, test } from 'vitest';\ntest('it', () => { ${assertion}; });`;

// One name begins with the other, so a target that selects by prefix fails the sound package.
const FILES = {
  'package.json': '{ "name": "scratch", "type": "module", "workspaces": ["packages/*"] }',
  '.env': 'FROM_DOT_ENV=loaded',
  'apps/cli/project.json': '{ "name": "orchestrator", "targets": { "build": { "command": "true" } } }',
  'packages/sound/package.json': '{ "name": "sound", "type": "module" }',
  'packages/sound/src/index.ts': 'export const count: number = 1;',
  'packages/sound/src/index.test.ts': testThat('expect(process.env.FROM_DOT_ENV).toBeUndefined()'),
  'packages/sound-not/package.json': '{ "name": "faulty", "type": "module" }',
  'packages/sound-not/src/index.ts': "export const count: number = 'one';\nPromise.resolve();",
  'packages/sound-not/src/index.test.ts': testThat('expect(1).toBe(2)'),
};

let workspace: string;

beforeAll(() => {
  workspace = realpathSync(mkdtempSync(join(tmpdir(), 'nx-plugin-')));
  for (const path of COPIED) cpSync(join(ROOT, path), join(workspace, path), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(workspace, 'node_modules'));
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), text);
  }
});
afterAll(() => rmSync(workspace, { recursive: true, force: true }));

async function nxRun(task: string) {
  const env = { PATH: process.env['PATH'], HOME: workspace };
  const { ok, stdall } = await $({ cwd: workspace, env, nothrow: true, quiet: true })`node_modules/.bin/nx run ${task}`;
  return { ok, output: stdall };
}

test.for([
  { target: 'test', finding: 'expected 1 to be 2' },
  { target: 'lint', finding: 'no-floating-promises' },
  { target: 'typecheck', finding: 'TS2322' },
])('$target judges its own package and no other', async ({ target, finding }) => {
  const sound = await nxRun(`sound:${target}`);
  expect(sound.ok, sound.output).toBe(true);
  expect(await nxRun(`faulty:${target}`)).toEqual({ ok: false, output: expect.stringContaining(finding) });
});
