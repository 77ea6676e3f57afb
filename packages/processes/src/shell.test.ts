import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { childEnvironment } from './environment.ts';
import { reap, TAG_VARIABLE } from './reap.ts';
import { runShell } from './shell.ts';
import type { Launch } from './supervise.ts';

const hasProc = existsSync('/proc/self/environ');
const PATH = process.env['PATH'];

let cwd: string;
let shutdown: AbortController;

beforeEach(() => {
  cwd = mkdtempSync(join(tmpdir(), 'processes-'));
  shutdown = new AbortController();
});

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  shutdown.abort();
  rmSync(cwd, { recursive: true });
});

function run(command: string, launch: Partial<Launch> = {}) {
  return runShell(command, {
    cwd,
    env: { PATH },
    tag: randomUUID(),
    timeoutMs: 600_000,
    signal: shutdown.signal,
    ...launch,
  });
}

/** A zombie that nobody has collected yet counts as ended. */
function isRunning(pid: number | undefined) {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
}

/** Waits for the command to have written this many process ids to the file `pids`. */
async function recordedPids(count: number) {
  const read = () => readFileSync(join(cwd, 'pids'), 'utf8').trim().split('\n').map(Number);
  await expect.poll(read, { timeout: 30_000 }).toHaveLength(count);
  return read();
}

const SLEEPER = `sh -c 'echo $$ >> pids; exec sleep 600'`;
const DEAF_SLEEPER = `sh -c 'trap "" TERM; echo $$ >> pids; exec sleep 600'`;

test('a command gives its status and both its streams', async () => {
  const { exitCode, stoppedBy, output } = await run('echo out; echo err >&2; exit 3');
  expect([exitCode, stoppedBy, output.trim().split('\n').toSorted()]).toEqual([3, undefined, ['err', 'out']]);
});

test('a command that reads stdin finds it closed', async () => {
  expect(await run('cat')).toEqual({ exitCode: 0, output: '' });
});

test('a character that is split across chunks is put together', async () => {
  const { output } = await run(String.raw`printf '\360\237'; sleep 0.1; printf '\216\211'`);
  expect(output).toBe('🎉');
});

test('only the end of a long output is kept', async () => {
  const { output } = await run('seq 1000000');
  expect(output.length).toBeLessThan(100_000);
  expect(output).toMatch(/\n999999\n1000000\n$/);
});

test('OBS-7 a command sees none of the daemon’s credentials', async () => {
  for (const name of ['GITHUB_TOKEN', 'GH_TOKEN', 'ANTHROPIC_API_KEY', 'NPM_TOKEN']) vi.stubEnv(name, 'a-credential');
  const { output } = await run('env', { env: childEnvironment(process.env, () => false) });
  expect(output).toContain('PATH=');
  expect(output.includes('a-credential')).toBe(false);
});

test('a timeout longer than a timer can hold does not fire at once', async () => {
  expect(await run('sleep 0.2', { timeoutMs: 9_999_999_000 })).toEqual({ exitCode: 0, output: '' });
});

describe.runIf(hasProc)('stopping', () => {
  const family = `${SLEEPER} & setsid ${SLEEPER} & ${DEAF_SLEEPER} & env -i ${DEAF_SLEEPER} & echo $$ >> pids; wait`;

  test('TICK-12 a shutdown ends every child, even one that left the group, ignores SIGTERM or has no tag', async () => {
    const exit = run(family);
    const pids = await recordedPids(5);
    expect(pids.filter(isRunning)).toEqual(pids);
    shutdown.abort();
    expect(await exit).toMatchObject({ stoppedBy: 'shutdown', exitCode: 143 });
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test('so does a timeout', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const exit = run(family);
    const pids = await recordedPids(5);
    vi.advanceTimersToNextTimer();
    expect(await exit).toMatchObject({ stoppedBy: 'timeout', exitCode: 143 });
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test('TICK-12 a command is terminated first, and killed if it carries on', async () => {
    const exit = run(`trap 'echo terminated' TERM; echo $$ >> pids; while :; do sleep 600 & wait; done`);
    await recordedPids(1);
    shutdown.abort();
    expect(await exit).toEqual({ stoppedBy: 'shutdown', exitCode: 137, output: 'terminated\n' });
  });

  test('a command that starts during a shutdown is stopped', async () => {
    shutdown.abort();
    expect(await run('sleep 600')).toMatchObject({ stoppedBy: 'shutdown' });
  });

  test.each(['sleep 600', 'setsid sleep 600'])('`%s &` holds nothing up, and does not survive', async (command) => {
    const { exitCode, stoppedBy, output } = await run(`${command} & echo $!`);
    expect([exitCode, stoppedBy, isRunning(Number(output))]).toEqual([0, undefined, false]);
  });

  test('a child that is in the middle of an exec is found', async () => {
    const pids: number[] = [];
    for (let round = 0; round < 10; round++) {
      const { output } = await run(`setsid ${'env '.repeat(20)}sleep 30 >/dev/null 2>&1 & echo $!; sleep 0.003`);
      pids.push(Number(output));
    }
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test('a child that cannot be found holds nothing up either', async () => {
    const exit = run(`env -i PATH="$PATH" setsid ${SLEEPER} & until test -s pids; do sleep 0.01; done; echo done`);
    const pids = await recordedPids(1);
    onTestFinished(() => pids.forEach((pid) => process.kill(pid, 'SIGKILL')));
    expect(await exit).toEqual({ exitCode: 0, output: 'done\n' });
  });

  test('reap ends only the processes that carry its tag', async () => {
    const tag = randomUUID();
    const environments = [
      { [TAG_VARIABLE]: tag },
      { [TAG_VARIABLE]: `${tag}-longer` },
      { [`OUTER_${TAG_VARIABLE}`]: tag },
      { NOTE: `${TAG_VARIABLE}=${tag}` },
      {},
    ];
    const children = environments.map((env) => spawn('sleep', ['600'], { env: { ...env, PATH } }));
    onTestFinished(() => children.forEach((child) => child.kill('SIGKILL')));
    await Promise.all(children.map((child) => once(child, 'spawn')));
    await reap(tag);
    expect(children.map(({ pid }) => isRunning(pid))).toEqual([false, true, true, true, true]);
  });
});
