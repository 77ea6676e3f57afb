import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished, vi } from 'vitest';
import { freePort } from './free-port.ts';

const run = promisify(execFile);

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const bin = (existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [])
  .map((version) => join(DEBIAN_POSTGRES, version, 'bin'))
  .find((folder) => existsSync(join(folder, 'initdb')));

export const obstacleToPostgres = bin ? undefined : "This needs Debian's postgresql package.";

/** Gives the address of a new database server on loopback, which ends with the test. */
export async function startDatabase(): Promise<string> {
  const data = mkdtempSync(join(tmpdir(), 'postgres-'));
  // PostgreSQL will not run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  if (user) chownSync(data, user.uid, user.gid);
  const options = { ...user, cwd: data, env: {} };
  await run(`${bin}/initdb`, ['--no-sync', '--auth=trust', '--username=app', '--encoding=UTF8', data], options);

  const port = await freePort();
  const args = ['-D', data, '-h', '127.0.0.1', '-p', String(port), '-k', '', '-F'];
  const server = spawn(`${bin}/postgres`, args, { ...options, stdio: 'ignore' });
  const exited = once(server, 'exit');
  onTestFinished(async () => {
    server.kill('SIGINT');
    await exited;
    rmSync(data, { recursive: true });
  });
  const url = `postgresql://app@127.0.0.1:${port}/postgres`;
  await vi.waitUntil(() => spawnSync(`${bin}/pg_isready`, ['-d', url]).status === 0, 45_000);
  return url;
}

export async function query(url: string, sql: string): Promise<string> {
  return (
    await run(`${bin}/psql`, ['-XAt', '-d', url, '-c', sql], { env: { PGCLIENTENCODING: 'UTF8' } })
  ).stdout.trim();
}
