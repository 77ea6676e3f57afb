export type GitHubFailure =
  /** No usable answer. A write may or may not have been applied. */
  | 'unreachable'
  | 'unauthorized'
  | 'rate_limited'
  /** Not found, deleted or moved away; GitHub also answers this way for what the token may not see. */
  | 'gone'
  /** A reply or a list is over one of our limits. Asking again does not help. */
  | 'too_large'
  | 'refused';

export class GitHubError extends Error {
  constructor(
    readonly failure: GitHubFailure,
    message: string,
    /** When a rate limit ends, in epoch milliseconds. */
    readonly retryAt?: number,
    readonly status?: number,
  ) {
    super(message);
  }
}

export function failedWith(error: unknown, ...failures: GitHubFailure[]): error is GitHubError {
  return error instanceof GitHubError && failures.includes(error.failure);
}

/** Turns "gone" into `undefined`, and leaves every other failure a failure. */
export async function unlessGone<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (failedWith(error, 'gone')) return undefined;
    throw error;
  }
}
