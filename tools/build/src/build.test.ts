import { mkdir, mkdtemp, readdir, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { $ } from 'zx';
import { build } from './build.ts';

const PROGRAMS = [{ name: 'hello', entry: 'src/main.ts' }];
let root: string;

beforeEach(async () => {
  root = await realpath(await mkdtemp(join(tmpdir(), 'build-')));
  await mkdir(join(root, 'src'));
  await writeFile(join(root, 'package.json'), '{ "type": "module" }');
  await writeFile(join(root, 'src/main.ts'), "console.log((await import('./lazy.ts')).word);");
});
afterEach(() => rm(root, { recursive: true, force: true }));

async function buildWith(lazySource: string, clean = false): Promise<void> {
  await writeFile(join(root, 'src/lazy.ts'), lazySource);
  await build(root, PROGRAMS, { clean });
}

async function run(): Promise<string> {
  return (await $`${join(root, 'dist/hello.js')}`).stdout.trim();
}

test('a program runs as an executable, with a CommonJS dependency in a lazy chunk', async () => {
  await writeFile(join(root, 'src/old.cjs'), "exports.word = require('path').relative(__filename, __dirname);");
  await buildWith("export { word } from './old.cjs';");
  expect(await run()).toBe('..');
});

test('a rebuild keeps the chunks of earlier builds, unless asked to clean', async () => {
  await buildWith("export const word = 'first';");
  const first = await readdir(join(root, 'dist'));

  await buildWith("export const word = 'second';");
  expect(await run()).toBe('second');
  expect(await readdir(join(root, 'dist'))).toEqual(expect.arrayContaining(first));

  await buildWith("export const word = 'third';", true);
  expect(await run()).toBe('third');
  expect(await readdir(join(root, 'dist'))).toHaveLength(first.length);
});

test('a failed build leaves the last one in place', async () => {
  await buildWith("export const word = 'first';");
  await expect(buildWith('export const = ;', true)).rejects.toThrow('Build failed');
  expect(await run()).toBe('first');
});

test('a page is bundled for the browser, with its styles beside it', async () => {
  await writeFile(join(root, 'src/page.css'), 'body {\n  margin: 0px;\n}\n');
  await writeFile(join(root, 'src/page.tsx'), "import './page.css';\nconst longName = 'hi';\nalert(longName);");
  await build(root, [{ name: 'site/app', entry: 'src/page.tsx', kind: 'page' }], { clean: true });
  expect(await readFile(join(root, 'dist/site/app.css'), 'utf8')).toBe('body{margin:0}\n');
  expect(await readFile(join(root, 'dist/site/app.js'), 'utf8')).not.toMatch(/longName|#!|node:/);
});
