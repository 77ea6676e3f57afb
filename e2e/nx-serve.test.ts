import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { World } from '@org/testing';
import { expect, onTestFinished, test } from 'vitest';
import { forever, isRunning, worldWith } from './setup.ts';

const ROOT = join(import.meta.dirname, '..');
const NX = createRequire(import.meta.url).resolve('nx/bin/nx.js');
/** By default nx kills a task 5 s after asking it to stop. */
const LONGER_THAN_NX_WAITS_MS = 6000;

/** Starts `nx run orchestrator:serve` as the leader of a process group, as a terminal does. */
function serveUnderNx(world: World, args: string[] = []) {
  const child = spawn(process.execPath, [NX, 'run', 'orchestrator:serve', ...args], {
    cwd: ROOT,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
    env: {
      ...world.settings,
      TARGET_REPO_ROOT: world.clone,
      NX_WORKSPACE_DATA_DIRECTORY: world.path('nx/data'),
      NX_CACHE_DIRECTORY: world.path('nx/cache'),
    },
  });
  const nx = { pid: Number(child.pid), output: '', exited: once(child, 'close').then(() => child.exitCode) };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (nx.output += String(data)));
  onTestFinished(async () => {
    child.kill('SIGTERM');
    await nx.exited;
  });
  return nx;
}

/** Read from the file, because nx prints nothing more after SIGINT. */
function logOf(world: World) {
  return readFileSync(world.path('logs/orchestrator.log'), 'utf8');
}

/** Who is whose child, at this moment. */
function processTable() {
  const { stdout } = spawnSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' });
  const rows = stdout.trim().split('\n');
  const parents = new Map(rows.map((row) => row.trim().split(/\s+/).map(Number) as [number, number]));
  const treeOf = (pid: number): number[] => [
    pid,
    ...[...parents].flatMap(([child, parent]) => (parent === pid ? treeOf(child) : [])),
  ];
  return { treeOf, parentOf: (pid: number) => Number(parents.get(pid)) };
}

/** nx, with its daemon's developer agent in mid-run. */
async function busyUnderNx() {
  const world = await worldWith({ script: ({ stage }) => (stage === 'implementing' ? forever() : undefined) });
  const issue = world.file();
  const nx = serveUnderNx(world);
  await world.until(() => issue.runStages.includes('implementing') || !isRunning(nx.pid));
  expect(issue.runStages, nx.output).toContain('implementing');

  const { treeOf, parentOf } = processTable();
  const agent = Number(issue.runs.at(-1)?.pid);
  const daemon = parentOf(agent);
  return { world, issue, nx, agent, daemon, processes: [...treeOf(nx.pid), ...treeOf(parentOf(daemon))] };
}

test.for([
  { name: 'SIGTERM to nx', signal: 'SIGTERM', toGroup: false },
  { name: 'SIGINT to the process group of nx', signal: 'SIGINT', toGroup: true },
])('TICK-12 $name lets the daemon stop its own agent and drain', async ({ signal, toGroup }) => {
  const { world, issue, nx, agent, daemon, processes } = await busyUnderNx();

  // While the daemon is frozen, anything that ends the agent is not the daemon.
  process.kill(daemon, 'SIGSTOP');
  try {
    process.kill(toGroup ? -nx.pid : nx.pid, signal);
    await sleep(LONGER_THAN_NX_WAITS_MS);
    expect({ agent: isRunning(agent), nx: isRunning(nx.pid) }).toEqual({ agent: true, nx: true });
  } finally {
    process.kill(daemon, 'SIGCONT');
  }

  expect(await nx.exited).toBe(130);
  expect(logOf(world)).toMatch(/draining[^]*Drained\./);
  await expect.poll(() => processes.filter(isRunning), { timeout: 5000 }).toEqual([]);
  expect(issue.park).toBeUndefined();

  world.agents.script = undefined;
  await world.settle();
  expect(issue.pings).toHaveLength(1);
  await issue.merge();
  await world.settle();
  expect(issue.labels).toEqual(['done']);
});

test('TICK-12 the daemon drains when nx is killed outright', async () => {
  const { world, issue, nx, processes } = await busyUnderNx();
  process.kill(nx.pid, 'SIGKILL');
  await expect.poll(() => processes.filter(isRunning), { timeout: 20_000 }).toEqual([]);
  expect(logOf(world)).toContain('Drained.');
  expect(issue.park).toBeUndefined();
});

test('nx passes arguments to the daemon, and succeeds or fails with it', async () => {
  const world = await worldWith();
  const issue = world.file();
  const served = serveUnderNx(world, ['--once']);
  expect(await served.exited, served.output).toBe(0);
  expect(issue.pings).toHaveLength(1);

  const refused = serveUnderNx(world, ['--once', '--log-level=loud']);
  expect(await refused.exited, refused.output).toBe(1);
  expect(refused.output).toContain('--log-level takes one of');
});
