import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Board } from '@org/telemetry';
import type { IssueView } from '@org/testing';
import type { FleetHost } from '@org/testing-fleet';
import { expect, onTestFinished, test } from 'vitest';
import { arePinged, expectDoneOnce, fleetWith, Hold, LEASE_SECONDS, needsTemporal, STRAIGHT_THROUGH } from './setup.ts';

needsTemporal();

const ONE_RERUN = ['decomposing', 'implementing', 'implementing', 'validating', 'documenting'];
const joinsOf = ({ daemon }: FleetHost) => daemon.stderr.split('Joined the fleet').length - 1;

test('D23 a host that is killed loses only its run, and others take over its issue and its polling', async () => {
  const hold = new Hold('implementing');
  const fleet = await fleetWith({ script: hold.script });
  const { world, hosts } = fleet;
  await fleet.start();
  const issues = [world.file(), world.file(), world.file()];
  await fleet.until(() => hold.waiting.length === 3);
  const victim = fleet.pollers[0]!;
  const orphan = issues.find(({ state }) => state['work_host'] === victim.name)!;
  for (const { logDirectory } of hosts) {
    const card = () => new Board(logDirectory).card('acme/app', orphan.number);
    await expect.poll(card, { timeout: 30_000 }).toMatchObject({ status: 'running', host: victim.name });
  }

  await victim.daemon.stop('SIGKILL');
  hold.open();
  issues.push(world.file());
  await fleet.until(arePinged(issues));
  for (const issue of issues) {
    expect(issue.runStages).toEqual(issue === orphan ? ONE_RERUN : STRAIGHT_THROUGH);
    await expectDoneOnce(issue);
  }
  expect(orphan.state['work_host']).not.toBe(victim.name);

  victim.start();
  const card = () => new Board(victim.logDirectory).card('acme/app', orphan.number);
  await expect.poll(card, { timeout: 60_000 }).toMatchObject({ stage: 'in_review', host: orphan.state['work_host'] });
});

test('D23 a host frozen past its lease starts no write on waking, and one that was on its way is reconciled', async () => {
  const fleet = await fleetWith();
  const { world } = fleet;
  await fleet.start();
  const ownerOf = (issue: IssueView) => fleet.hostOf(issue.runs.at(-1));
  const wake = async (host: FleetHost) => {
    const joins = joinsOf(host);
    void host.daemon.stop('SIGCONT');
    await fleet.until(() => joinsOf(host) > joins);
  };

  // It is frozen between two writes of a plan. Its successor's first write is kept waiting, so that nothing on
  // GitHub has changed when it wakes, and only the lease can stop it.
  const first = world.file();
  const held: (() => void)[] = [];
  let frozen: FleetHost | undefined;
  world.forge.intercept = async ({ write, path }) => {
    if (frozen && write) await new Promise<void>((resolve) => held.push(resolve));
    else if (write && path.endsWith('/pulls')) void (frozen = ownerOf(first)).daemon.stop('SIGSTOP');
    return undefined;
  };
  await fleet.until(() => held.length > 0);
  await wake(frozen!);
  await sleep(1000);
  expect(held).toHaveLength(1);
  world.forge.intercept = undefined;
  held[0]?.();
  await fleet.until(arePinged([first]));
  expect(first.runStages).toEqual(STRAIGHT_THROUGH);
  await expectDoneOnce(first);

  for (const [pattern, stages] of [
    [/git-receive-pack/, ONE_RERUN],
    [/"body":":bell:/, STRAIGHT_THROUGH],
  ] as const) {
    const issue = world.file();
    let late: { host: FleetHost; land: () => void } | undefined;
    world.forge.intercept = async ({ write, path, body }) => {
      if (late || !write || !pattern.test(`${path} ${JSON.stringify(body)}`)) return undefined;
      const host = ownerOf(issue);
      void host.daemon.stop('SIGSTOP');
      return new Promise((resolve) => (late = { host, land: () => resolve(undefined) }));
    };
    await fleet.until(() => late && issue.pings.length > 0 && !issue.state['journal']);
    const head = () => world.git(world.repo.gitDirectory, 'rev-parse', issue.branch);
    const [published, answered] = [await head(), world.forge.requests.length];
    late!.land();
    await fleet.until(() => world.forge.requests.slice(answered).some(({ write }) => write));
    await wake(late!.host);
    await fleet.until(() => issue.pings.length === 1);
    expect(await head()).toBe(published);
    expect(issue.runStages).toEqual(stages);
    await expectDoneOnce(issue);
  }
});

test('D23 an outage of Temporal longer than the lease, and then a wipe, lose no issue and no run', async () => {
  const hold = new Hold('implementing');
  const fleet = await fleetWith({ script: hold.script });
  const { world, temporal, hosts } = fleet;
  await fleet.start();

  const issues = [world.file(), world.file(), world.file()];
  await fleet.until(() => hold.waiting.length === 3);
  await temporal.kill();
  await sleep(LEASE_SECONDS * 1500);
  const writes = () => world.forge.requests.filter(({ write }) => write).length;
  const before = writes();
  hold.open();
  await fleet.until(() => hosts.every(({ daemon }) => daemon.stderr.includes('The developer ended')));
  await sleep(1000);
  expect(writes()).toBe(before);
  await temporal.start();
  await fleet.until(arePinged(issues));

  hold.isOn = true;
  issues.push(world.file(), world.file(), world.file(), world.file());
  await fleet.until(() => hold.waiting.length === 3);
  await temporal.kill({ wipe: true });
  issues.push(world.file());
  await temporal.start();
  await fleet.until(() => hosts.every(({ daemon }) => daemon.stderr.includes('joins again')));
  hold.open();
  await fleet.until(arePinged(issues));
  for (const issue of issues) {
    expect(issue.runStages).toEqual(STRAIGHT_THROUGH);
    await expectDoneOnce(issue);
  }
});

test('D23 a host that reaches Temporal and not GitHub gives up its polling and its issue', async () => {
  const hold = new Hold('validating');
  const fleet = await fleetWith({ script: hold.script }, ['ash', 'birch']);
  const { world } = fleet;
  const api = new URL(world.forge.apiUrl);
  const [forgePort, sockets] = [Number(api.port), [] as Socket[]];
  const route = createServer((socket) => {
    const onward = connect(forgePort, api.hostname);
    sockets.push(...[socket, onward].map((one) => one.on('error', () => {})));
    socket.pipe(onward).pipe(socket);
  });
  const cut = () => [route.close(), ...sockets.map((socket) => socket.destroy())];
  onTestFinished(() => void cut());
  await once(route.listen(0, api.hostname), 'listening');
  api.port = String((route.address() as AddressInfo).port);

  const issues = [world.file()];
  fleet.hosts[0]?.start(['serve'], { GITHUB_API_URL: api.href });
  await fleet.until(() => hold.waiting.length === 1);
  const birch = fleet.hosts[1]!.start();
  await fleet.until(() => birch.stderr.includes('Serving.'));
  cut();
  hold.open();
  issues.push(world.file());
  await fleet.until(arePinged(issues));
  for (const issue of issues) {
    expect(issue.state['work_host']).toBe('birch');
    await expectDoneOnce(issue);
  }
});
