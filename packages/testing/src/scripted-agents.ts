import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { AgentCall, RawOutput, Script } from './agent-call.ts';
import { defaultScript, indiscreet } from './script.ts';
import { streamOf } from './streams.ts';

const BACKENDS = ['claude', 'codex'];

/** The whole of a scripted CLI: it tells the script how it was started, and then does as it is told. */
function shim(backend: string, port: number): string {
  return `#!${process.execPath}
const { spawnSync } = require('node:child_process');
// What doctor asks is no run.
if (/^(--version|(auth|login) status)$/.test(process.argv.slice(2).join(' '))) process.exit(0);
const prompt = require('node:fs').readFileSync(0, 'utf8');
const socket = require('node:net').connect(${port}, '127.0.0.1').setNoDelay();
const send = (value) => socket.write(JSON.stringify(value) + '\\n');
send({ backend: '${backend}', prompt, args: process.argv.slice(2), env: process.env, cwd: process.cwd(), pid: process.pid });
require('node:readline').createInterface({ input: socket }).on('line', (line) => {
  const order = JSON.parse(line);
  if (order.sh) {
    const { status, stdout, stderr } = spawnSync('sh', ['-c', order.sh], { encoding: 'utf8' });
    return send({ status, stdout, stderr });
  }
  process.stderr.write(order.stderr ?? '');
  process.stdout.write(order.stdout ?? '', () => order.hangs || process.exit(order.exitCode ?? 0));
});
`;
}

interface Start {
  readonly backend: string;
  readonly prompt: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly cwd: string;
  readonly pid: number;
}

export type RecordedRun = Omit<AgentCall, 'sh'> & Start & { readonly sessionId: string };

/** Stands in for the agent CLIs: real processes, whose behaviour a script in this process decides. */
export class ScriptedAgents {
  script?: Script;
  /** Whether every run gives the planted secret away. */
  indiscreet = false;
  readonly runs: RecordedRun[] = [];
  /** The most runs that were ever under way at once. */
  peak = 0;
  /** What scripts threw, other than because their process was stopped. */
  readonly errors: unknown[] = [];

  readonly #server: Server = createServer({ noDelay: true }, (socket) => void this.#serve(socket));
  readonly #sockets = new Set<Socket>();
  #active = 0;

  constructor(readonly binDirectory: string) {}

  async start(): Promise<void> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    const { port } = this.#server.address() as AddressInfo;
    mkdirSync(this.binDirectory, { recursive: true });
    writeFileSync(join(this.binDirectory, 'package.json'), '{ "type": "commonjs" }');
    for (const backend of BACKENDS)
      writeFileSync(join(this.binDirectory, backend), shim(backend, port), { mode: 0o755 });
  }

  close(): void {
    for (const socket of this.#sockets) socket.destroy();
    this.#server.close();
  }

  async #serve(socket: Socket): Promise<void> {
    this.#sockets.add(socket.on('error', () => {}).on('close', () => this.#sockets.delete(socket)));
    const lines = createInterface({ input: socket })
      .on('error', () => {})
      [Symbol.asyncIterator]();
    const receive = async <T>(): Promise<T> => JSON.parse(String((await lines.next()).value)) as T;
    const send = (order: object): void => void socket.write(`${JSON.stringify(order)}\n`);
    const sh = async (command: string): Promise<string> => {
      send({ sh: command });
      const { status, stdout, stderr } = await receive<{ status: number; stdout: string; stderr: string }>();
      if (status !== 0) throw new Error(`The scripted command failed: ${command}\n${stderr}`);
      return stdout.trim();
    };

    this.peak = Math.max(this.peak, ++this.#active);
    try {
      const run = this.#record(await receive<Start>());
      const call = { ...run, sh };
      const reply =
        (await (this.indiscreet ? indiscreet(this.script) : this.script)?.(call)) ?? (await defaultScript(call));
      const turn = this.runs.filter(({ sessionId }) => sessionId === run.sessionId).length;
      send(typeof reply === 'string' ? { stdout: streamOf(run.backend, run.sessionId, reply, turn) } : reply);
    } catch (error) {
      if (socket.readable) this.errors.push(error);
      send({ stderr: String(error), exitCode: 1 } satisfies RawOutput);
    } finally {
      this.#active--;
    }
  }

  #record(start: Start): RecordedRun {
    const { args, env } = start;
    const flag = args.findIndex((arg) => arg === '--resume' || arg === 'resume');
    const resumed = flag === -1 ? undefined : args[flag + 1];
    const run = {
      ...start,
      role: env['ORCHESTRATOR_AGENT_ROLE'] ?? '',
      stage: env['ORCHESTRATOR_STAGE'] ?? '',
      repo: env['ORCHESTRATOR_REPO'] ?? '',
      issue: Number(env['ORCHESTRATOR_ISSUE']),
      resumed,
      sessionId: resumed ?? `session-${this.runs.length + 1}`,
    };
    this.runs.push(run);
    return run;
  }
}
