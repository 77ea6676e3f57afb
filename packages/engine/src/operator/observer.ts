import type { AgentExit, Backend } from '@org/agents';
import type { Settings } from '@org/config';
import type { Findings, Role } from '@org/registry';
import type { Card } from '@org/telemetry';

export interface RunStart {
  readonly repo: string;
  readonly issue: number;
  readonly stage: string;
  readonly role: Role;
  readonly backend: Backend;
  readonly prompt: string;
  /** The checkout that it runs in. */
  readonly directory: string;
  readonly settings: Settings;
}

/** Nothing that it is given has been redacted, but for `exit`. */
export interface RunWatch {
  event(event: unknown): void;
  /** `record` is the run's `agent_exit` event. */
  end(exit: AgentExit, record: Readonly<Record<string, unknown>>): Findings;
}

/** Follows the work, for operators. One that throws is logged, and changes no decision. */
export interface Observer {
  show(card: Card): void;
  /** The issue is no business of ours, or no longer. */
  drop(repo: string, issue: number): void;
  /** After each poll, with what went wrong if it failed. */
  polled(repo: string, problem?: string): void;
  watch(run: RunStart): RunWatch;
}
