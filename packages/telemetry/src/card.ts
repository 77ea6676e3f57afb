/** How an issue stood when this host last looked. Its texts are redacted, and are plain text. */
export interface Card {
  readonly repo: string;
  readonly issue: number;
  readonly title: string;
  readonly stage: string;
  readonly status: 'needs_you' | 'running' | 'queued' | 'waiting' | 'held' | 'failing' | 'ended';
  /** What it is doing or waiting for, as a clause. */
  readonly why: string;
  /** `waysOut` is Markdown. */
  readonly park?: { readonly reason: string; readonly summary: string; readonly waysOut: string };
  readonly pull?: number;
  /** Without a role, it is a command. */
  readonly running?: { readonly role?: string; readonly backend?: string; readonly since: string };
  /** The host that has its worktree, or else the one that looked. */
  readonly host: string;
  readonly runs: number;
  readonly costUsd: number;
  /** What the runs with no price count as, on top of that. */
  readonly assumedUsd?: number;
  /** People whose comments or reviews were not read, since they are not on the allowlist. */
  readonly ignored: readonly string[];
}
