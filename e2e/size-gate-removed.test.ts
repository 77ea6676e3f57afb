import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { World } from '@org/testing';
import { expect, onTestFinished, test } from 'vitest';
import { adjudications, oversizedIn, SINGLE, SMALL } from './oversized.ts';

/** Builds a copy of the app whose list of plugins lacks the size gate. */
function buildWithoutGate(): string {
  const [root, copy] = [fileURLToPath(new URL('..', import.meta.url)), mkdtempSync(join(tmpdir(), 'no-gate-'))];
  onTestFinished(() => rmSync(copy, { recursive: true }));
  for (const path of ['package.json', 'tsconfig.json', 'tsconfig.base.json', 'apps/orchestrator', 'tools/build'])
    cpSync(join(root, path), join(copy, path), { recursive: true });
  for (const path of ['node_modules', 'packages']) symlinkSync(join(root, path), join(copy, path));
  const plugins = join(copy, 'apps/orchestrator/src/plugins.ts');
  writeFileSync(plugins, readFileSync(plugins, 'utf8').replaceAll(/^.*lateSplit.*\n/gm, ''));
  execFileSync(process.execPath, ['--import', 'tsx', 'tools/build/src/main.ts'], { cwd: copy });
  return join(copy, 'dist/orchestrator.js');
}

test('without the late-split plugin, an oversized change goes from filing to done', async () => {
  const world = await World.create({
    cli: buildWithoutGate(),
    settings: SMALL,
    script: oversizedIn('implementing', SINGLE),
  });
  onTestFinished(() => world.close());
  const issue = world.file();
  await world.settle();
  expect([issue.pings.length, adjudications(issue)]).toEqual([1, []]);
  await issue.merge();
  await world.settle();
  expect([issue.labels, await world.git(world.repo.gitDirectory, 'diff', '--shortstat', 'main~', 'main')]).toEqual([
    ['done'],
    expect.stringContaining('12 insertions'),
  ]);
});
