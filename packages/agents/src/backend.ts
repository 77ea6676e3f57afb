export type FailureClass =
  | 'usage_limit'
  | 'billing'
  | 'auth'
  /** Rate limits, overload and lost connections. */
  | 'transient'
  | 'lost_session'
  | 'overflow'
  | 'other';

export interface Failure {
  readonly class: FailureClass;
  readonly message: string;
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

export interface TranscriptReader {
  /** Gets each JSON line of stdout. Unknown events are to be ignored. */
  event(event: unknown): void;
  finish(stderr: string): Transcript;
}

/** How to drive one coding-agent CLI. The prompt goes to its stdin. */
export interface Backend {
  /** The first word of an agent spec. `<NAME>_BIN` overrides the executable. */
  readonly name: string;
  /** The variables of the daemon's environment that the CLI needs, its login among them. */
  readonly inherits: RegExp;
  readonly env?: Readonly<Record<string, string>>;
  /** The arguments that follow the operator's own. */
  args(resumeId: string | undefined): string[];
  reader(): TranscriptReader;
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
