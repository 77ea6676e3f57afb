import { randomUUID } from 'node:crypto';
import type { AgentExit } from '@org/agents';
import { reap } from '@org/processes';
import type { AgentTask, Change, Checkout, CommandStep, CommandsTask, Findings } from '@org/registry';
import type { HostFiles } from '../host-files.ts';
import type { Pause } from './host-ledger.ts';

const PREFIX = 'job-';

/** Who asked for a job, and gets its result. */
export interface Origin {
  readonly stage: string;
  readonly owner: string;
  readonly handler: string;
}

export interface AgentRequest extends Origin, Omit<AgentTask, 'prompt' | 'fresh' | 'record'> {
  readonly kind: 'agent';
  readonly spec: string;
  readonly timeoutSeconds: number;
  /** For a fresh session, which knows nothing yet. */
  readonly briefing: string;
  readonly resume?: { readonly sessionId: string; readonly prompt: string };
  /** Set on the one continuation that a run gets which ended in the middle of a command. */
  readonly continues?: boolean;
  readonly requirements: string;
  /** Marks as read exactly what the prompts carry. */
  readonly delivers: Change;
  /** The inbox's digest of that input. */
  readonly input: string;
}

/** Whether changes to the checkout are the run's own business, or its handler's, and no trespass. */
export function mayWrite({ role, judgesCheckout }: AgentRequest): boolean {
  return role === 'developer' || judgesCheckout === true;
}

export type CommandsRequest = Origin & CommandsTask & { readonly kind: 'commands' };

/** All that is needed to run a job, or to run it again on the same input. */
export type Request = AgentRequest | CommandsRequest;

export interface AgentResult {
  readonly kind: 'agent';
  readonly exit: AgentExit;
  readonly seconds: number;
  /** Set if the provider refused the run in a way that pauses its backend. */
  readonly pause?: Pause;
  readonly findings?: Findings;
}

export type Result = AgentResult | { readonly kind: 'commands'; readonly steps: readonly CommandStep[] };

export interface Spooled {
  readonly request: Request;
  readonly before: Checkout;
  /** `running` outlives a crash of ours, and becomes `cut off` once its processes are gone. */
  readonly phase: 'prepared' | 'running' | 'cut off' | 'stopped';
  readonly result?: Result;
}

/** Jobs on this host's disk. A result is written here before anything reads it, so no run is paid for twice. */
export class Spool {
  constructor(private readonly files: HostFiles) {}

  read(id: string): Spooled | undefined {
    return this.files.read(PREFIX + id) as Spooled | undefined;
  }

  /** Nothing unless the job is an agent's, and has a result. */
  finishedRun(id: string): { readonly request: AgentRequest; readonly result: AgentResult } | undefined {
    const { request, result } = this.read(id) ?? {};
    return request?.kind === 'agent' && result?.kind === 'agent' ? { request, result } : undefined;
  }

  write(id: string, spooled: Spooled): void {
    this.files.write(PREFIX + id, spooled, { fsync: spooled.result !== undefined });
  }

  /** Runs something that no job stands for, such as a hook, so that its processes can be found after a crash too. */
  async during<T>(request: Request, before: Checkout, run: (tag: string) => Promise<T>): Promise<T> {
    const id = randomUUID();
    this.write(id, { request, before, phase: 'running' });
    const result = await run(id);
    this.files.remove(PREFIX + id);
    return result;
  }

  /** Call only once the state is known to name no other job. */
  keepOnly(kept: string | undefined): void {
    for (const id of this.#ids().filter((other) => other !== kept)) this.files.remove(PREFIX + id);
  }

  /** Ends what a killed daemon left running. */
  async reapLeftovers(): Promise<void> {
    for (const id of this.#ids()) {
      const spooled = this.read(id);
      if (spooled?.phase !== 'running') continue;
      await reap(id);
      this.write(id, { ...spooled, phase: 'cut off' });
    }
  }

  #ids(): string[] {
    return this.files.names().flatMap((name) => (name.startsWith(PREFIX) ? [name.slice(PREFIX.length)] : []));
  }
}
