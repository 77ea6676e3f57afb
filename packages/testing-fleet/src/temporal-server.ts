import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';

export const obstacleToTemporal: string | undefined = which.sync('temporal', { nothrow: true })
  ? undefined
  : 'There is no `temporal` on PATH. Install temporalio-cli, from conda-forge for example.';

/** Temporal's development server, on loopback and with its data in a file. */
export class TemporalServer {
  readonly #directory = mkdtempSync(join(tmpdir(), 'temporal-'));
  readonly #env = { PATH: process.env['PATH'], HOME: this.#directory, TEMPORAL_VERSION_CHECK_DISABLED: '1' };
  #process?: ChildProcess;
  #wipes = 0;

  private constructor(readonly port: number) {}

  static async create(): Promise<TemporalServer> {
    if (obstacleToTemporal) throw new Error(obstacleToTemporal);
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const server = new TemporalServer((probe.address() as AddressInfo).port);
    await once(probe.close(), 'close');
    await server.start();
    return server;
  }

  get address(): string {
    return `127.0.0.1:${this.port}`;
  }

  async start(): Promise<void> {
    const data = join(this.#directory, `data-${this.#wipes}.db`);
    const args = ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', String(this.port)];
    const child = spawn('temporal', [...args, '--db-filename', data, '--sqlite-pragma', 'synchronous=off'], {
      env: this.#env,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.#process = child;
    let complaints = '';
    child.stderr.on('data', (text) => (complaints = (complaints + String(text)).slice(-2000)));
    // It prints its addresses once it serves.
    await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
    if (child.exitCode !== null) throw new Error(`Temporal did not start:\n${complaints}`);
  }

  async kill({ wipe = false } = {}): Promise<void> {
    if (this.#process?.kill('SIGKILL')) await once(this.#process, 'exit');
    if (wipe) this.#wipes++;
  }

  /** The events of every run of every workflow, newest run first, as JSON with the payloads decoded. */
  async histories(): Promise<unknown[][]> {
    const runs = await this.#json<{ execution: { workflowId: string; runId: string } }[]>('workflow', 'list');
    const histories = [];
    for (const { execution } of runs) {
      const args = ['--workflow-id', execution.workflowId, '--run-id', execution.runId];
      histories.push((await this.#json<{ events: unknown[] }>('workflow', 'show', ...args)).events);
    }
    return histories;
  }

  async close(): Promise<void> {
    await this.kill();
    rmSync(this.#directory, { recursive: true, force: true });
  }

  async #json<T>(...args: string[]): Promise<T> {
    const all = [...args, '--address', this.address, '--output', 'json'];
    const { stdout } = await promisify(execFile)('temporal', all, { env: this.#env, maxBuffer: 2 ** 28 });
    return JSON.parse(stdout, (key, value: unknown) =>
      key === 'data' && typeof value === 'string' ? Buffer.from(value, 'base64').toString() : value,
    ) as T;
  }
}
