import type { Setting } from '@org/config';
import type { Account } from '@org/github';

export interface Configured {
  setting<T>(setting: Setting<T>): T;
}

/** An issue or a pull request as a listing shows it. */
export interface Listed extends Configured {
  readonly labels: readonly string[];
  /** `trusted` means on the allowlist; `self` is our own account. */
  readonly author: Account & { readonly trusted: boolean; readonly self: boolean };
}

/** Marks open pull requests. The comment is posted once ever, and then the label is added. */
export interface PullRule {
  readonly name: string;
  /** Abstains for a pull request that needs nothing, such as one that has the label already. */
  readonly decide: (pull: Listed & { readonly mentions: string }) => { comment: string; label: string } | undefined;
}

/** What an issue has left on this host or on the remote. */
export interface Leftover extends Configured {
  readonly open: boolean;
  /** One for each workflow label that the issue has. */
  readonly stages: readonly { readonly terminal: boolean }[];
  readonly hasReadableState: boolean;
  readonly hasOpenPull: boolean;
  /** Seconds since its checkouts were last touched. It is infinite if there are none. */
  readonly quietSeconds: number;
}

export interface SweepClock extends Configured {
  readonly now: number;
  /** When the sweep last ran, or else when this host first started. */
  readonly lastRun: number;
  /** When it was last due and could not run, if that was since. */
  readonly deferredAt?: number;
}

/** Says when leftovers are looked at, and which may go. The engine still deletes only what it can prove is elsewhere. */
export interface Sweep {
  readonly name: string;
  readonly isDue: (clock: SweepClock) => boolean;
  /** One word for why the leftover must stay, or nothing. */
  readonly objection: (leftover: Leftover) => string | undefined;
}
