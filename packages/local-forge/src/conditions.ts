export interface Limit {
  limit: number;
  windowMs: number;
}

/** How awkward the forge is. Any of these can be changed while it runs. */
export interface Conditions {
  latencyMs: number;
  /** API reads show the model as it was this long ago. Changes made while it is 0 show at once. */
  readLagMs: number;
  /** How many reads of a pull request give `mergeable: null` after its head or base moved. */
  mergeableAfterReads: number;
  maxPageSize: number;
  /** The primary limit, per user. A 304 is free. */
  rateLimit?: Limit;
  /** Counts every API request of a user. */
  secondaryLimit?: Limit;
}

export function defaultConditions(): Conditions {
  return { latencyMs: 0, readLagMs: 0, mergeableAfterReads: 1, maxPageSize: 100 };
}
