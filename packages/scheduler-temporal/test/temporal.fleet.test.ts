import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Limits, Pass } from '@org/scheduler';
import { obstacleToTemporal, TemporalServer } from '@org/testing-fleet';
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { drainHost, TemporalScheduler, type FleetOptions } from '../src/index.ts';
import { clientFor } from '../src/server.ts';
import { eventually, gate, limits, quietPoller, REST, schedulerContract } from './contract.ts';

const LEASE_MS = 6000;
const SOURCE = join(import.meta.dirname, '../src');

let temporal: TemporalServer;
beforeEach(async ({ skip }) => {
  skip(obstacleToTemporal !== undefined && !process.env['CI'], obstacleToTemporal);
  temporal ??= await TemporalServer.create();
});
afterAll(() => temporal?.close());

async function joined(host: string, pass: Pass, given: Limits, options: Partial<FleetOptions> = {}) {
  const schedulerOf = await TemporalScheduler.join({
    server: { address: temporal.address, namespace: 'default', fleet: 'tests', tls: false },
    workflowPath: join(SOURCE, 'workflow.ts'),
    host,
    limits: given,
    leaseMs: LEASE_MS,
    handoverMs: 0,
    once: false,
    board: { read: () => undefined, write() {} },
    log: { debug() {}, info() {}, warn() {}, error() {} },
    signal: new AbortController().signal,
    ...options,
  });
  const scheduler = schedulerOf(pass);
  onTestFinished(() => scheduler.stop());
  return scheduler;
}

describe('the contract', () => {
  schedulerContract((pass, given) => joined('only', pass, given));
});

test('D23 hosts share one poller and the limit of a repository, each within its slots, however they spell it', async () => {
  const held = gate();
  const [working, queued, pollers] = [[] as string[], new Set<number>(), [quietPoller(), quietPoller()]];
  const passOn =
    (host: string): Pass =>
    async ({ issue }, turn) => {
      if (!(await turn.takeSlot())) {
        queued.add(issue);
        return { kind: 'queued' };
      }
      working.push(host);
      return held.opened.then(() => ({ ...REST, note: 'done' }));
    };
  const small = await joined('small', passOn('small'), limits(1, 3));
  const large = await joined('large', passOn('large'), limits(2, 3));
  const spare = await joined('spare', passOn('spare'), limits(9, 3));
  void small.lead('one/repo', pollers[0]!);
  void large.lead('One/Repo', pollers[1]!);
  await Promise.all([small.idle(), large.idle()]);

  for (const issue of [1, 2, 3, 4, 5, 6]) small.hint({ repo: 'one/repo', issue });
  await eventually(() => expect(working.toSorted()).toEqual(['large', 'large', 'small']));
  // Slots to spare do not lift the repository's limit.
  void spare.lead('one/repo', quietPoller());
  spare.hint({ repo: 'one/repo', issue: 7 });
  await eventually(() => expect(queued).toContain(7));
  expect(working).toHaveLength(3);

  held.open();
  await eventually(() => expect(pollers.flatMap(({ heard }) => heard)).toHaveLength(7));
  expect(pollers.map(({ watching, heard }) => [watching, heard.length]).toSorted((a, b) => a[0]! - b[0]!)).toEqual([
    [0, 0],
    [1, 7],
  ]);
});

test('D23 an issue goes to the host that its state names, and to another once that host has left', async () => {
  const seen: string[] = [];
  const away = await joined(
    'away',
    async (_, { fleet }) => {
      if (await fleet?.isUp('home')) return { kind: 'elsewhere', host: 'home' };
      seen.push('away');
      return REST;
    },
    limits(1),
  );
  const home = await joined('home', async () => (seen.push('home'), REST), limits(1));
  const key = { repo: 'routed', issue: 1 };
  for (const scheduler of [away, home]) {
    void scheduler.lead(key.repo, quietPoller());
    await scheduler.idle();
  }
  away.hint(key);
  await eventually(() => expect(seen).toEqual(['home']));
  await home.stop();
  away.hint(key);
  await eventually(() => expect(seen).toEqual(['home', 'away']));
});

test('polling moves on from a host that has polled once and from one that resigns, and wake-ups follow it', async () => {
  const [brief, failing, sound] = [
    await joined('brief', async () => REST, limits(1), { once: true }),
    await joined('failing', async () => REST, limits(1)),
    await joined('sound', async () => REST, limits(1)),
  ];
  expect(await brief.lead('polled', { ...quietPoller(), watch: async () => true })).toBe(true);

  const [first, second] = [quietPoller(), quietPoller()];
  let resign: (() => void) | undefined;
  void failing.lead('polled', { ...first, watch: (signal, given) => ((resign = given), first.watch(signal)) });
  await eventually(() => expect(first.watching).toBe(1));
  void sound.lead('polled', second);
  await sound.idle();
  resign?.();
  await eventually(() => expect([first.watching, second.watching]).toEqual([0, 1]));
  failing.wake('polled', []);
  await eventually(() => expect([first.heard, second.heard]).toEqual([[], [[]]]));
});

test('a second live host of one name is refused, and so is one with another lease', async () => {
  await joined('twin', async () => REST, limits(1));
  await expect(joined('twin', async () => REST, limits(1))).rejects.toThrow('Give each its own ORCHESTRATOR_HOST');
  await expect(joined('odd', async () => REST, limits(1), { leaseMs: 9000 })).rejects.toThrow(
    'twin has a lease of 6 s, and this host one of 9 s',
  );
});

test('the history stays short under load, and an idle host sends only heartbeats', async () => {
  let passes = 0;
  const scheduler = await joined('busy', async () => (passes++, REST), limits(1));
  void scheduler.lead('load', quietPoller());
  for (let issue = 1; issue <= 40; issue++) {
    scheduler.hint({ repo: 'load', issue });
    await scheduler.idle();
  }
  expect(passes).toBe(40);

  const idleFrom = new Date().toISOString();
  await sleep(LEASE_MS);
  const histories = (await temporal.histories()) as { eventTime: string; eventType: string }[][];
  expect(histories.length).toBeGreaterThan(1);
  expect(Math.max(...histories.map(({ length }) => length))).toBeLessThan(300);
  const idle = histories
    .flat()
    .filter(({ eventTime }) => eventTime > idleFrom)
    .map(({ eventType }) => eventType);
  expect(idle).toContain('EVENT_TYPE_WORKFLOW_EXECUTION_UPDATE_ACCEPTED');
  expect(idle.filter((type) => /TIMER|ACTIVITY/.test(type))).toEqual([]);
});

test('a drain does not count as done when the fleet merely forgets the host', async () => {
  const [held, started] = [gate(), gate()];
  const scheduler = await joined('forgotten', async () => (started.open(), held.opened.then(() => REST)), limits(1));
  onTestFinished(held.open);
  void scheduler.lead('drained', quietPoller());
  scheduler.hint({ repo: 'drained', issue: 1 });
  await started.opened;

  const server = { address: temporal.address, namespace: 'default', fleet: 'tests', tls: false } as const;
  const { client, connection } = clientFor(server);
  onTestFinished(() => connection.close());
  // An empty coordinator that no host runs, as just after a wipe.
  const options = { workflowId: 'tests', taskQueue: 'nobody', workflowIdConflictPolicy: 'TERMINATE_EXISTING' } as const;
  const wipe = () => void client.workflow.start('coordinate', options);
  await expect(drainHost(server, 'forgotten', wipe)).rejects.toThrow('whose agents may still be running');
  await client.workflow.getHandle('tests').terminate();
});

test('hosts of a new version take over a coordinator that only the old version could run', async () => {
  const copy = mkdtempSync(join(tmpdir(), 'workflow-'));
  onTestFinished(() => rmSync(copy, { recursive: true }));
  writeFileSync(join(copy, 'workflow.ts'), `export * from ${JSON.stringify(join(SOURCE, 'workflow.ts'))};`);

  const hosts: string[] = [];
  const old = await joined('old', async () => REST, limits(1));
  const upgraded = await joined('new', async () => (hosts.push('new'), REST), limits(1), {
    workflowPath: join(copy, 'workflow.ts'),
  });
  await old.stop();
  void upgraded.lead('upgraded', quietPoller());
  upgraded.hint({ repo: 'upgraded', issue: 1 });
  await eventually(() => expect(hosts).toEqual(['new']));
});
