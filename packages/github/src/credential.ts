import type { Account } from './models.ts';

/** Where the token of each request comes from. */
export interface Credential {
  /** Asked for at the moment of use, and never kept. */
  token(): Promise<string>;
  /** Takes note that GitHub rejected a token, so that the next one is new. A fixed token has no such thing. */
  discard?(token: string): void;
  /** Whom the token stands for, if `GET /user` would not say. */
  account?(): Promise<Account>;
  /** What an App's installation on a repository was granted, such as `issues: 'write'`. */
  permissions?(slug: string): Promise<Readonly<Record<string, string>>>;
  /** The token itself, if it outlasts this process. ETags end with their token, so only its replies are saved. */
  readonly lasting?: () => string;
  /** What to tell the operator when it is rejected for good. */
  readonly ifRejected: string;
}

export function fixedToken(token: string): Credential {
  return {
    token: () => Promise.resolve(token),
    lasting: () => token,
    ifRejected: 'GitHub rejected the token (401). Put a valid one in GITHUB_TOKEN or in the token file.',
  };
}
