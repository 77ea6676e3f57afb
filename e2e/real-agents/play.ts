import { defaultScript, shellWord, type AgentCall, type Script } from '@org/testing';
import type { Move } from './dialect.ts';

/** What the model's API shows of a run. The rest of an `AgentCall` has to be asked of the agent's shell. */
export type Opening = Pick<AgentCall, 'backend' | 'prompt' | 'resumed'>;

/** One run of a script, as a series of moves: each `call.sh` is a tool call, and the script's value is the answer. */
export class Play {
  /** The environment of the agent's shell, known from the second move on. */
  env: Readonly<Record<string, string | undefined>> = {};

  #move = deferred<Move>();
  #output = deferred<string>();

  constructor(opening: Opening, script: Script | undefined) {
    this.#perform(opening, script).then(
      (answer) => this.#move.resolve({ answer }),
      (error: unknown) => this.#move.reject(error),
    );
  }

  first(): Promise<Move> {
    return this.#move.promise;
  }

  /** Takes the tool's result for the last move. */
  next(output: string): Promise<Move> {
    this.#move = deferred();
    this.#output.resolve(output);
    return this.#move.promise;
  }

  async #perform(opening: Opening, script: Script | undefined): Promise<string> {
    const variables = (await this.#sh('env')).matchAll(/^(\w+)=(.*)$/gm);
    this.env = Object.fromEntries([...variables].map(([, name = '', value]) => [name, value]));
    const call: AgentCall = {
      ...opening,
      role: this.env['ORCHESTRATOR_AGENT_ROLE'] ?? '',
      stage: this.env['ORCHESTRATOR_STAGE'] ?? '',
      repo: this.env['ORCHESTRATOR_REPO'] ?? '',
      issue: Number(this.env['ORCHESTRATOR_ISSUE']),
      sh: (command) => this.#sh(command),
    };
    const reply = (await script?.(call)) ?? (await defaultScript(call));
    if (typeof reply !== 'string') throw new Error('A real CLI prints its own output, so a script cannot give it raw.');
    return reply;
  }

  /** Each CLI words a tool's result in its own way, so the command frames its own stdout and status. */
  async #sh(command: string): Promise<string> {
    this.#output = deferred();
    const captured = `{ errors=$(sh -c ${shellWord(command)} 2>&1 >&3); } 3>&1`;
    const framed = `echo '[stdout]'; ${captured}; echo "[status $?] $errors"`;
    // gemini's shell tool takes `$(…)` only inside quotes.
    this.#move.resolve({ command: `sh -c ${shellWord(framed)}` });
    const output = await this.#output.promise;
    const stdout = /\[stdout\]([^]*)\[status 0\]/.exec(output)?.[1];
    if (stdout === undefined) throw new Error(`The scripted command failed: ${command}\n${output}`);
    return stdout.trim();
  }
}

interface Deferred<T> {
  readonly promise: Promise<T>;
  resolve(value: T): void;
  reject(error: unknown): void;
}

/** Node 20 has no `Promise.withResolvers`. */
function deferred<T>(): Deferred<T> {
  let settlers!: Omit<Deferred<T>, 'promise'>;
  const promise = new Promise<T>((resolve, reject) => (settlers = { resolve, reject }));
  return { promise, ...settlers };
}
