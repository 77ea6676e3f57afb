import type { IssueKey, Need, Outcome, Pause } from '@org/scheduler/rules';

// All that passes through Temporal. Repositories are named in lower case, since hosts may spell them differently.

/** Hosts that differ in this cannot share a fleet. */
export const PROTOCOL = 1;

export const WORKFLOW = 'coordinate';
export const SYNC = 'sync';
export const DRAIN = 'drain';

export interface Timing {
  readonly heartbeatMs: number;
  /** The coordinator outwaits a lease, so that a write which passed its last check has time to land. */
  readonly holdMs: number;
  /** When no host is heard for this long, the fault is taken to be the server's. */
  readonly outageMs: number;
}

export function timingOf(leaseMs: number): Timing {
  return { heartbeatMs: leaseMs / 4, holdMs: leaseMs * 1.25, outageMs: leaseMs / 2 };
}

export interface Identity {
  readonly name: string;
  /** Random, and new at each start. It also names the task queue that reaches this process. */
  readonly process: string;
}

/** The workflow's memo, which can be read while no host runs the workflow. */
export interface Roster {
  readonly hosts: readonly Identity[];
  /** The last processes to have left in good order. */
  readonly departed: readonly string[];
}

export interface Profile {
  readonly protocol: number;
  readonly leaseMs: number;
  readonly slots: number;
  /** How long an issue stays put after a pass here, so that the next host's reads show that pass's writes. */
  readonly handoverMs: number;
  /** Passes of an earlier term that are still running. They can write no more, but a paid run may finish. */
  readonly leftovers: readonly { readonly key: IssueKey; readonly hasSlot: boolean }[];
}

export type Event =
  | { readonly kind: 'serve'; readonly repo: string; readonly limit: number }
  | { readonly kind: 'hint' | 'release'; readonly key: IssueKey }
  | { readonly kind: 'ask'; readonly key: IssueKey; readonly need: Need }
  /** Without a card, the issue leaves the board. */
  | { readonly kind: 'card'; readonly key: IssueKey; readonly card?: unknown }
  | Finish
  | Wake
  /** Its watch has ended. After a `final` one it is not picked again. */
  | { readonly kind: 'resign'; readonly repo: string; readonly isFinal: boolean }
  /** Sent once the host's pollers have stopped, and once its passes have. */
  | { readonly kind: 'drain' | 'leave' };

export interface Wake {
  readonly kind: 'wake';
  readonly repo: string;
  readonly numbers: readonly number[];
}

export interface Finish {
  readonly kind: 'finish';
  readonly key: IssueKey;
  readonly outcome: Outcome['kind'];
  readonly pause: Pause;
  readonly isUnread?: boolean;
  /** The host that an outcome of `elsewhere` names. */
  readonly home?: string;
  readonly note?: unknown;
}

export type Order =
  | Grant
  | Wake
  | { readonly kind: 'slot'; readonly key: IssueKey; readonly isGranted: boolean }
  | { readonly kind: 'abort'; readonly key: IssueKey }
  | { readonly kind: 'poll'; readonly repo: string }
  | { readonly kind: 'note'; readonly key: IssueKey; readonly note: unknown }
  | { readonly kind: 'card'; readonly key: IssueKey; readonly card?: unknown }
  | { readonly kind: 'view'; readonly view: View }
  | { readonly kind: 'drain' | 'void' };

export interface Grant {
  readonly kind: 'pass';
  readonly key: IssueKey;
  readonly retries: number;
  /** The hosts that take passes of its repository. */
  readonly up: readonly string[];
}

export interface View {
  /** Whether an issue that could go to this host is due, waiting for a slot, or about to be retried. */
  readonly hasWork: boolean;
  readonly polledByOthers: readonly string[];
}

/** Both sides number what they send from 0 in each term, and send it again until the other has it. */
export interface Batch<Item> {
  readonly term: number;
  readonly from: number;
  readonly items: readonly Item[];
}

/** A host's heartbeat. A term is one unbroken membership, and its first report has the profile. */
export interface Report extends Identity, Batch<Event> {
  readonly heard: number;
  readonly profile?: Profile;
}

export type Reply =
  | { readonly kind: 'renewed'; readonly orders: Batch<Order>; readonly opensInMs: number }
  /** The term is over, or the server has lost it. */
  | { readonly kind: 'unknown' }
  /** Another process has the name. It is alive if `seenAt` moves. */
  | { readonly kind: 'taken'; readonly seenAt: number }
  | { readonly kind: 'refused'; readonly why: string };

export interface Activities {
  /** Brings a host its orders ahead of its next heartbeat. It renews no lease. */
  deliver(orders: Batch<Order>): Promise<void>;
}
