import { cpSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { $ } from 'zx';

const ROOT = join(import.meta.dirname, '../../..');

test('nx g writes a stage that has sound types and passes its own test', { timeout: 240_000 }, async () => {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'nx-stage-')));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  for (const path of ['.oxfmtrc.json', 'tsconfig.base.json', 'vitest.config.ts']) {
    cpSync(join(ROOT, path), join(cwd, path));
  }
  for (const path of ['apps', 'node_modules', 'packages']) symlinkSync(join(ROOT, path), join(cwd, path));
  const files = {
    'package.json': { name: 'scratch', type: 'module' },
    'nx.json': { analytics: false, neverConnectToCloud: true, useDaemonProcess: false },
    'tsconfig.json': { extends: './tsconfig.base.json', include: ['plugins', 'packages/*/src/**/*.d.ts'] },
  };
  for (const [path, json] of Object.entries(files)) writeFileSync(join(cwd, path), JSON.stringify(json));

  const env = { PATH: process.env['PATH'], HOME: cwd, NO_COLOR: '1' };
  const run = $({ cwd, env, nothrow: true, quiet: true, preferLocal: true });
  const generate = (...args: string[]) => run`nx g @org/nx-plugin:stage ${args}`;
  const ending = (ok: boolean, text: string) => ({ ok, stdall: expect.stringContaining(text) });

  expect(await generate('debug-check')).toMatchObject(ending(true, 'npm test -- plugins/debug-check/'));
  expect(await generate('last_look', '--after', 'documenting')).toMatchObject(ending(true, 'last-look/plugin.ts'));
  expect(await generate('debug_check')).toMatchObject(ending(false, 'plugins/debug-check exists already'));
  expect(await generate('../Out')).toMatchObject(ending(false, 'is not a valid stage name'));
  expect(await generate('fixing')).toMatchObject(ending(false, 'declares the stage or guard "fixing"'));
  expect(readdirSync(join(cwd, 'plugins'))).toEqual(['debug-check', 'last-look']);

  expect(await run`tsc`).toMatchObject({ ok: true, stdall: '' });
  expect(await run`vitest run plugins/ --maxWorkers 1`).toMatchObject(ending(true, 'Tests  2 passed (2)'));
});
