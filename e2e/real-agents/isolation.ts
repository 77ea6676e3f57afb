import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { obstacleToSandbox } from '@org/sandbox';
import { BINARIES } from './binaries.ts';

export type User = 'root' | 'nobody';

export const SCENARIO_TIMEOUT_MS = 180_000;

/** All that a scenario inherits. `ip` is in an `sbin`, which an ordinary user's PATH may lack. */
const env = { PATH: [dirname(process.execPath), process.env['PATH'], '/usr/sbin', '/sbin'].join(delimiter) };

/** The arguments of `unshare` that run a command with no network but loopback. */
function isolated(user: User, command: readonly string[]): string[] {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  // Only root can bring loopback up, so the other user comes from a second namespace inside the first.
  const asUser = user === 'root' ? [] : ['unshare', '--map-user=65534', '--map-group=65534'];
  return [...asRoot, '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...asUser, ...command];
}

/** Why the real CLIs cannot be run here as this user, if they cannot. */
export function obstacleFor(user: User): string | undefined {
  if (!Object.values(BINARIES).every((path) => existsSync(path))) {
    return 'The real agent CLIs are not installed. Run `npm run agents:install`.';
  }
  const { status, error, stderr } = spawnSync('unshare', isolated(user, ['true']), { env, encoding: 'utf8' });
  if (status === 0) return obstacleToSandbox(env)?.what;
  return `This needs \`unshare\`, \`ip\` and permission to make namespaces: ${error?.message ?? stderr.trim()}`;
}

/** Runs a scenario file in a network namespace. It takes JSON as its argument, and prints what it observed as JSON. */
export async function runIsolated<Observed>(scenario: URL, input: unknown, user: User): Promise<Observed> {
  const command = [process.execPath, '--import', 'tsx', fileURLToPath(scenario), JSON.stringify(input)];
  const { stdout } = await promisify(execFile)('unshare', isolated(user, command), {
    cwd: import.meta.dirname,
    env,
    maxBuffer: Infinity,
    timeout: SCENARIO_TIMEOUT_MS,
  });
  return JSON.parse(stdout) as Observed;
}
