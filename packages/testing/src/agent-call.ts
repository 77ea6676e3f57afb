/** One run of an agent, as a script sees it. */
export interface AgentCall {
  readonly backend: string;
  readonly role: string;
  readonly stage: string;
  readonly repo: string;
  readonly issue: number;
  readonly prompt: string;
  /** The session that the run was asked to resume. */
  readonly resumed?: string;
  /** Runs a shell command as the agent, in its checkout, and gives its output. */
  readonly sh: (command: string) => Promise<string>;
}

/** Output to print as it is, for runs that do not end in an ordinary answer. */
export interface RawOutput {
  readonly stdout?: string;
  readonly stderr?: string;
  readonly exitCode?: number;
  /** Keeps the process alive after it has printed. */
  readonly hangs?: boolean;
}

/** Plays an agent. A string is its final message, and `undefined` leaves the call to the default script. */
export type Script = (call: AgentCall) => Promise<string | RawOutput | undefined> | string | RawOutput | undefined;
