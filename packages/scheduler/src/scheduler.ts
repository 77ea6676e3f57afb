export interface IssueKey {
  readonly repo: string;
  readonly issue: number;
}

/** When an issue wants its next pass. A hint brings one sooner. */
export type Outcome = Next & {
  /** JSON for the repository's poller, wherever that runs. It holds no text of the issue's. */
  readonly note?: unknown;
};

type Next =
  /** Nothing can move until something happens, or until the given time. */
  | { readonly kind: 'rest'; readonly until?: number }
  /** Something was not ready or failed. Delays grow until a pass makes progress. */
  | {
      readonly kind: 'retry';
      readonly progressed: boolean;
      readonly notBefore?: number;
      /** It failed before it had read the issue, which another host may be able to. */
      readonly isUnread?: boolean;
    }
  /** It asked for a slot and got none. */
  | { readonly kind: 'queued' }
  /** Its worktree and its sessions are on another host of the fleet, which is up and should have the pass. */
  | { readonly kind: 'elsewhere'; readonly host: string };

/** What a pass may ask of the scheduler. */
export interface Turn {
  /** Aborts on shutdown, and when the claim is known to be lost. */
  readonly signal: AbortSignal;
  /** Never waits. After a "no", the issue gets another pass once a slot has been set aside for it. */
  takeSlot(need?: Need): boolean | Promise<boolean>;
  releaseSlot(): void;
  /** Only where the claim excludes other hosts too. */
  readonly fleet?: Fleet;
}

export interface Need {
  /** Whether the issue has no pull request yet. Those that have one go first. */
  readonly isStart: boolean;
  /** Whether it has a commit that only this host holds. */
  readonly hasUnpushed?: boolean;
}

export interface Fleet {
  /** Rejects unless the pass still holds its claim. It is awaited before every write, push and job. */
  confirm(): Promise<void>;
  /** Whether a host takes passes. One that is draining or has gone quiet does not. */
  isUp(host: string): Promise<boolean>;
}

/** Finds one repository's changes. */
export interface Poller {
  /**
   * Polls until the signal aborts, or until it has finished or given up. Resolves with whether all went well. In a
   * fleet it can `resign` when its polls keep failing: the signal then aborts, and the hosts take turns.
   */
  watch(signal: AbortSignal, resign?: () => void): Promise<boolean>;
  /** Gets each wake-up, from whichever host. */
  wake(numbers: readonly number[]): void;
  /** Gets the note of each pass. */
  hear(issue: number, note: unknown): void;
}

/** Handles its own failures, and so never rejects. */
export type Pass = (key: IssueKey, turn: Turn) => Promise<Outcome>;

/** Decides who runs which issue's pass, and when. There is never more than one pass per issue. */
export interface Scheduler {
  /** Something may have changed. During a pass, this asks for one more after it. */
  hint(key: IssueKey): void;
  /** Tells the repository's poller that these issues or pull requests have changed. */
  wake(repo: string, numbers: readonly number[]): void;
  /** Runs the poller whenever this host is the one that polls the repository. Resolves as its last `watch` does. */
  lead(repo: string, poller: Poller): Promise<boolean>;
  /** Resolves once no pass is running, waiting for a slot, or about to be retried. */
  idle(): Promise<void>;
  /** Admits nothing more, aborts the running passes and waits for them. */
  stop(): Promise<void>;
  /** Resolves once it has stopped, which in a fleet it may do by itself, with whether that was in good order. */
  readonly ended: Promise<boolean>;
}

export function nameOf({ repo, issue }: IssueKey): string {
  return `${repo}#${issue}`;
}
