import type { IssueKey, Limits } from '@org/scheduler';
import type { Server } from '../server.ts';

export interface FleetLog {
  debug(message: string): void;
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

/** Cards are JSON that the scheduler carries between hosts and never reads. They hold no text of the issue's. */
export interface SharedBoard {
  read(key: IssueKey): unknown;
  /** `undefined` takes the issue off the board. */
  write(key: IssueKey, card: unknown): void;
}

export interface FleetOptions {
  readonly server: Server;
  /** The module that exports the workflow. Temporal bundles it. */
  readonly workflowPath: string;
  readonly host: string;
  readonly limits: Limits;
  /** The same on every host. */
  readonly leaseMs: number;
  /** How long a write may take to show in another host's reads. */
  readonly handoverMs: number;
  /** Whether `lead` also resolves on finding that another host polls. */
  readonly once: boolean;
  readonly board: SharedBoard;
  readonly log: FleetLog;
  /** Gives up joining. */
  readonly signal: AbortSignal;
}
