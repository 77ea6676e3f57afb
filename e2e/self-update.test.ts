import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cli, worldWith } from './setup.ts';

test('TICK-11 run.sh starts the daemon again on its updated source, and stops with it on a signal', async () => {
  const world = await worldWith();
  const [origin, source] = [world.path('origin'), world.path('source')];
  const root = join(dirname(cli), '..');
  mkdirSync(join(origin, 'tools/build'), { recursive: true });
  cpSync(join(root, 'run.sh'), join(origin, 'run.sh'));
  for (const name of ['nx.json', 'tools/build/bootstrap.mjs']) writeFileSync(join(origin, name), '');
  writeFileSync(join(origin, 'package.json'), '{ "type": "module" }');
  await world.git(origin, 'init', '-qb', 'main');
  await world.git(origin, 'add', '-A');
  await world.git(origin, 'commit', '-qm', 'First');
  await world.git(world.directory, 'clone', '-q', origin, source);
  cpSync(dirname(cli), join(source, 'dist'), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(source, 'node_modules'));

  const wrapper = spawn(join(source, 'run.sh'), { cwd: world.clone, env: world.settings, stdio: 'ignore' });
  onTestFinished(() => void wrapper.kill());
  const log = world.path('logs/orchestrator.log');
  const starts = () => (existsSync(log) ? readFileSync(log, 'utf8').match(/Serving/g)?.length : 0);
  await world.until(() => starts() === 1);
  await world.git(origin, 'commit', '--allow-empty', '-qm', 'Second');
  await world.until(() => starts() === 2);
  expect(await world.git(source, 'log', '-1', '--format=%s')).toBe('Second');

  wrapper.kill('SIGTERM');
  expect(await once(wrapper, 'exit')).toEqual([143, null]);
});
