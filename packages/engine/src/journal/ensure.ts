/** How one effect comes about, exactly once. */
export interface Ensure {
  /** Looks for the effect's own receipt or result, and records it if it is there. */
  landed(): boolean | Promise<boolean>;
  /** Gives a `Setback` if the effect cannot happen. Throws if it is worth trying again. */
  act(): Promise<Setback | void>;
}

/** Drops the plan. With a `park`, a human is told why; without one, the next decision sees what changed. */
export interface Setback {
  readonly why: string;
  readonly park?: string;
}
