import type { OfferedSkill, RunStep } from '@org/agents';
import type { WorkflowEvent } from './plan.ts';
import type { Configured } from './repository-rules.ts';

/** A tip of the base branch. */
export interface Base extends Configured {
  readonly branch: string;
  readonly remote: string;
  /** The paths of the files in and below these folders. */
  files(folders: readonly string[]): Promise<string[]>;
}

/** Describes the base branch at the start, and whenever it is seen to have moved. Its events have `issue` 0. */
export type Survey = (base: Base) => Promise<readonly WorkflowEvent[]>;

export interface FinishedRun extends Configured {
  readonly backend: string;
  /** Redacted. */
  readonly steps: readonly RunStep[];
  readonly skills: readonly OfferedSkill[];
}

export interface Findings {
  /** For the run's `agent_exit`. */
  readonly fields?: Readonly<Record<string, unknown>>;
  /** They follow it, with the run's backend, role and rounds. */
  readonly events?: readonly WorkflowEvent[];
}

/** Adds to the record of each agent run. It changes no decision. */
export type RunReader = (run: FinishedRun) => Findings;
