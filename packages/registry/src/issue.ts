import type { Setting } from '@org/config';
import type { History } from '@org/git';
import type { Checkout } from '@org/git-worktrees';
import type { Account, CheckResult, Comment, Pull, Review } from '@org/github';
import type { Change } from '@org/pinned-state';
import type { Pass, Wait } from './decision.ts';
import type { Facts } from './facts.ts';
import type { Plan } from './plan.ts';
import type { Park, Traits } from './plugin.ts';

/** One reading of an issue: all that a decision may rest on. Nothing here can write. */
export interface Issue<Own = unknown> {
  readonly repo: { readonly slug: string; readonly baseBranch: string };
  /** The other repositories that this host serves, as far as agents here may know of them. */
  readonly siblings: readonly Sibling[];
  readonly number: number;
  readonly title: string;
  readonly body: string;
  readonly open: boolean;
  readonly author: Account & { readonly trusted: boolean; readonly self: boolean };
  readonly labels: readonly string[];
  readonly stage: { readonly name: string; readonly traits: Traits };
  readonly state: Facts & Own;
  /** The name of the machine that this pass runs on. */
  readonly host: string;
  readonly branch: string;
  /** The path of the issue's worktree on this host. */
  readonly worktree: string;
  readonly pull?: PullRequest;
  readonly inbox: Inbox;
  /** The park that stands, if any. */
  readonly park?: NamedPark;
  /** The park that this decision ends, and what ended it. */
  readonly resumed?: Resumption;
  readonly git: GitView;
  readonly ci: CiView;
  /** The people to call, as `@a @b`. */
  readonly mentions: string;
  /** Epoch milliseconds, by GitHub's clock. */
  readonly now: number;
  setting<T>(setting: Setting<T>): T;
  /** Another issue of the repository, or nothing if it is gone. Once read, a change in it brings this issue a pass. */
  relative(number: number): Promise<Relative | undefined>;
  /** How often the issue has been closed, which shows a close that was undone before anybody looked. */
  closings(): Promise<number>;
  /** Asks the plugins' checks. It gives the first objection, or else all their passes in one. */
  check(point: CheckPoint): Promise<Wait | Plan | Pass>;
}

export interface Relative {
  readonly number: number;
  readonly title: string;
  readonly open: boolean;
  /** Whether it is paused or in the backlog. */
  readonly held: boolean;
  readonly stage: Issue['stage'];
  /** Nothing if it cannot be read. `isBusy` means that a plan of its is unfinished. */
  state(): Promise<(Facts & { readonly isBusy: boolean }) | undefined>;
}

export interface Sibling {
  readonly slug: string;
  readonly baseBranch: string;
  /** The path of its clone. */
  readonly clone: string;
}

/** Lazy questions about CI. A failed one throws. */
export interface CiView {
  /** `forbidden` means that the token may not read them. */
  checks(sha: string): Promise<readonly CheckResult[] | 'forbidden'>;
  /** The end of the check's log, redacted, if it has one that can be read. */
  logTail(check: CheckResult): Promise<string | undefined>;
}

/** `pinged` is asked whenever an issue that has had its ping is looked at again. */
export type CheckPoint = 'push' | 'ready-ping' | 'pinged';

export interface PullRequest extends Pull {
  /** Whether we or a trusted person opened it, and so wrote its description. */
  readonly byTrusted: boolean;
  /** Submitted reviews by trusted people, oldest first. */
  readonly reviews: readonly Review[];
  /** What our own account has posted in its conversation. */
  readonly ownComments: readonly Comment[];
}

export type NamedPark = Park & { readonly reason: string };

export interface Resumption {
  readonly park: NamedPark;
  readonly by: 'reply' | 'continue' | 'retry' | 'healing';
}

export type Surface = 'issue' | 'pull' | 'inline' | 'review';

export interface Message {
  readonly surface: Surface;
  readonly id: number;
  readonly author: string;
  readonly body: string;
  readonly at: number;
  /** Where an inline comment points. */
  readonly place?: { readonly path: string; readonly line?: number; readonly hunk: string };
}

/** What trusted people have said, and which of it no agent has been given yet. */
export interface Inbox {
  /** The issue's thread, with our own posts and without `unread`. */
  readonly thread: readonly Message[];
  /** What the next agent run is given. Only a stage that takes feedback sees the pull request's surfaces here. */
  readonly unread: readonly Message[];
  /** What people have said on any surface, read or not. */
  readonly all: readonly Message[];
  /** Whether the title, the body or a comment already read has changed. */
  readonly edited: boolean;
  /** Whether the requirements have changed: an edit, or a comment that is neither feedback nor a reply to a park. */
  readonly drift: boolean;
  /** Names the requirements as they stand. It changes only with drift. */
  readonly requirements: string;
  /** Takes the issue and its thread as they stand for the requirements, so that none of it is drift. */
  readonly baseline: Change;
  /** Marks the replies to the park that has just ended as dealt with, for a park whose replies need no agent. */
  readonly markAnswered: Change;
}

/** Lazy, read-only questions to git. A failed one throws, and the pass is tried again. */
export interface GitView {
  checkout(): Promise<Checkout>;
  /** The tips of the base branch and of the issue's branch on the remote. */
  remote(): Promise<{ readonly base: string; readonly head?: string }>;
  /** The head of the remote branch when the checkout was last level with it. */
  builtOn(): string | undefined;
  /** Whether the checkout has commits that have never been pushed. */
  hasUnpublished(): Promise<boolean>;
  readonly history: History;
}
