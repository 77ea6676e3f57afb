import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Settings } from '@org/config';
import { BUILT_CLI, Daemon, World } from '@org/testing';
import { expect, onTestFinished, test } from 'vitest';
import { serverIn } from '../server.ts';
import { fleetSettings } from '../settings.ts';

/** A global install with no SDK beside it. Gives its CLI. */
function installIn(world: World) {
  const [source, modules] = [join(dirname(BUILT_CLI), '..'), world.path('prefix/lib/node_modules')];
  mkdirSync(modules, { recursive: true });
  for (const name of ['dist', 'package.json'])
    cpSync(join(source, name), join(modules, 'orchestrator', name), { recursive: true });
  symlinkSync(join(source, 'node_modules/fs-native-extensions'), join(modules, 'fs-native-extensions'));
  return join(modules, 'orchestrator/dist/orchestrator.js');
}

test.each([
  [{ TEMPORAL_ADDRESS: 'https://temporal.example.com' }, 'that is not a host with a port'],
  [{ TEMPORAL_ADDRESS: 'localhost:99999' }, 'that is not a host with a port'],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: BUILT_CLI }, 'that file holds no PEM block'],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: `${BUILT_CLI}.absent` }, 'no such file'],
  [{ FLEET_LEASE_SECONDS: '1' }, 'FLEET_LEASE_SECONDS is "1"'],
])('%j is refused', (variables, complaint) => {
  expect(new Settings(variables).problems(fleetSettings)).toMatchObject([{ what: expect.stringContaining(complaint) }]);
});

test('TLS is the default beyond loopback, and the key never travels there without it', () => {
  const remote = { TEMPORAL_ADDRESS: 'temporal.example.com:7233' };
  expect(serverIn(new Settings(remote))?.tls).toBeTruthy();
  expect(serverIn(new Settings({ TEMPORAL_ADDRESS: '127.0.0.1:7233' }))?.tls).toBe(false);
  expect(serverIn(new Settings({ ...remote, TEMPORAL_TLS: 'off' }))?.tls).toBe(false);
  const exposed = new Settings({ ...remote, TEMPORAL_TLS: 'off', TEMPORAL_API_KEY: 'key' });
  expect(() => serverIn(exposed)).toThrow('would travel unencrypted');
});

test("the unit of a fleet's host does not undo a drain", async () => {
  const world = await World.create();
  onTestFinished(() => world.close());
  const cli = installIn(world);
  mkdirSync(world.path('home/.config/orchestrator'), { recursive: true });
  writeFileSync(world.path('home/.config/orchestrator/.env'), 'TEMPORAL_ADDRESS=127.0.0.1:1\n');
  const { stdout } = await new Daemon(cli, ['systemd-unit'], { cwd: world.clone, env: world.settings }).exited;
  expect(stdout).toContain('\nRestart=on-failure\n');
});

test('an install without the SDK serves alone, and with TEMPORAL_ADDRESS names the command that adds it', async () => {
  const world = await World.create();
  onTestFinished(() => world.close());
  const cli = installIn(world);
  const serve = (variables = {}) =>
    new Daemon(cli, ['serve', '--once'], {
      cwd: world.clone,
      env: { ...world.settings, ...variables },
    }).exited;

  expect(await serve()).toMatchObject({ code: 0 });
  expect(await serve({ TEMPORAL_ADDRESS: '127.0.0.1:1' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`npm install --global --prefix ${world.path('prefix')} @temporalio/client@1.`),
  });
});
