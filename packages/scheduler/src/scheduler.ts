export interface IssueKey {
  readonly repo: string;
  readonly issue: number;
}

/** When an issue wants its next pass. A hint brings one sooner. */
export type Outcome =
  /** Nothing can move until something happens, or until the given time. */
  | { readonly kind: 'rest'; readonly until?: number }
  /** Something was not ready or failed. Delays grow until a pass makes progress. */
  | { readonly kind: 'retry'; readonly progressed: boolean; readonly notBefore?: number }
  /** It asked for a slot and got none. */
  | { readonly kind: 'queued' };

/** What a pass may ask of the scheduler. */
export interface Turn {
  /** Aborts on shutdown. */
  readonly signal: AbortSignal;
  /** Never waits. After a "no", the issue gets another pass once a slot has been set aside for it. */
  takeSlot(): boolean;
  releaseSlot(): void;
}

/** Handles its own failures, and so never rejects. */
export type Pass = (key: IssueKey, turn: Turn) => Promise<Outcome>;

/** Decides who runs which issue's pass, and when. There is never more than one pass per issue. */
export interface Scheduler {
  /** Something may have changed. During a pass, this asks for one more after it. */
  hint(key: IssueKey): void;
  /** Resolves once no pass is running, waiting for a slot, or about to be retried. */
  idle(): Promise<void>;
  /** Admits nothing more, aborts the running passes and waits for them. */
  stop(): Promise<void>;
}

export function nameOf({ repo, issue }: IssueKey): string {
  return `${repo}#${issue}`;
}
