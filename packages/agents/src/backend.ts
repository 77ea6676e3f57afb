import type { Environment, Exit } from '@org/processes';
import type { AgentFiles } from '@org/sandbox';
import type { OfferedSkill, StepReader } from './steps.ts';

export type FailureClass =
  | 'usage_limit'
  | 'billing'
  | 'auth'
  /** Rate limits, overload and lost connections. */
  | 'transient'
  | 'lost_session'
  | 'overflow'
  /** The run ended while one of its commands was still running. */
  | 'unfinished'
  | 'other';

export interface Failure {
  readonly class: FailureClass;
  readonly message: string;
  /** When the limit lifts, in epoch milliseconds, if the provider said so. */
  readonly resetsAt?: number;
}

/** `input` leaves out `cacheRead` and `cacheWrite`. `cached` is the part of `input` that a provider had cached. */
export interface Tokens {
  readonly input: number;
  readonly output: number;
  readonly cached: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
}

export interface Usage {
  readonly tokens: Tokens;
  /** Whether `tokens` covers the whole session so far, and not only this run. */
  readonly cumulative: boolean;
  readonly costUsd?: number;
  readonly models: readonly string[];
  readonly turns?: number;
}

/** What one run's output came to. With neither `message` nor `failure`, the run never finished. */
export interface Transcript {
  readonly sessionId?: string;
  readonly message?: string;
  readonly failure?: Failure;
  readonly usage?: Usage;
}

/** Where a run stands. Only `working` is progress. */
export type RunState =
  | 'working'
  | 'retrying'
  /** The final result is in, and all that is left for the CLI is to exit. */
  | 'finished'
  /** The CLI has started a new session in the place of the one to resume. */
  | 'lost_session';

export type Ending = Exit & { readonly stderr: string };

export interface TranscriptReader {
  /** Gets each JSON line of stdout, unknown events among them. */
  event(event: unknown): RunState;
  /** A usage limit's reset time is taken from its message, unless the failure has one. */
  finish(ending: Ending): Transcript;
}

export interface RunOptions {
  readonly resumeId?: string;
  readonly timeoutMs: number;
}

/** How to ask a CLI whether it has a login, at no cost. */
export interface LoginCheck {
  /** With these it exits 0 if it has one. */
  readonly args: readonly string[];
  /** Output which says that it has none, whatever the exit status. */
  readonly absent?: RegExp;
  /** Whether it may have a key that the check does not look at. */
  mayMiss?(env: Environment): boolean;
  readonly fix: string;
}

/** How to drive one coding-agent CLI. The prompt goes to its stdin. */
export interface Backend {
  /** The first word of an agent spec. `<NAME>_BIN` overrides the executable. */
  readonly name: string;
  /** The variables of the daemon's environment that the CLI needs, its login among them. */
  readonly inherits: RegExp;
  readonly env?: Readonly<Record<string, string>>;
  /** Where the CLI keeps its login, settings and sessions. Without this it has an empty home in the sandbox. */
  files?(env: Environment): AgentFiles;
  readonly loginCheck?: LoginCheck;
  /** The arguments that follow the operator's own. */
  args(options: RunOptions): string[];
  /** The text for stdin, where that is not the bare prompt. */
  stdin?(prompt: string): string;
  reader(resumeId: string | undefined): TranscriptReader;
  /** Follows a run for the live view and the trajectory. Without this they show only its answer. */
  steps?(): StepReader;
  /** The skills that a run in this checkout is offered, for a CLI whose events do not list them. */
  skills?(env: Environment, directory: string): OfferedSkill[];
  /** Matches a line of stderr on which the CLI says that it is trying again. */
  readonly retryNotice?: RegExp;
  /** The CLI never gives a usage limit as its final message, so one that reads like it is the agent's own. */
  readonly limitsAreErrors?: boolean;
}

export const NO_TOKENS: Tokens = { input: 0, output: 0, cached: 0, cacheRead: 0, cacheWrite: 0 };

export function combineTokens(a: Tokens, b: Tokens, combine: (a: number, b: number) => number): Tokens {
  return {
    input: combine(a.input, b.input),
    output: combine(a.output, b.output),
    cached: combine(a.cached, b.cached),
    cacheRead: combine(a.cacheRead, b.cacheRead),
    cacheWrite: combine(a.cacheWrite, b.cacheWrite),
  };
}

export function sumTokens(parts: readonly Tokens[]): Tokens {
  return parts.reduce((total, part) => combineTokens(total, part, (a, b) => a + b), NO_TOKENS);
}
