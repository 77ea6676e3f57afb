// Everything here is plain JSON. Times are ISO strings of whole seconds, as GitHub gives them.

/** A login, or null for a deleted account. */
export type Actor = string | null;

export interface User {
  id: number;
  login: string;
  bot: boolean;
}

export interface Label {
  name: string;
  color: string;
  description: string;
}

export type StateReason = 'completed' | 'not_planned' | 'duplicate' | 'reopened';

export interface Issue {
  id: number;
  number: number;
  title: string;
  body: string | null;
  state: 'open' | 'closed';
  stateReason: StateReason | null;
  author: Actor;
  labels: string[];
  locked: boolean;
  createdAt: string;
  updatedAt: string;
  closedAt: string | null;
  closedBy: Actor;
}

export interface Pull extends Issue {
  head: string;
  base: string;
  headSha: string;
  /** Where the base was when the head last moved. */
  baseSha: string;
  merged: boolean;
  mergeSha: string | null;
}

export interface Comment {
  id: number;
  /** The issue or pull request that it is on. */
  number: number;
  body: string;
  author: Actor;
  createdAt: string;
  updatedAt: string;
}

export interface ReviewComment extends Comment {
  path: string;
  line: number;
  diffHunk: string;
}

export type ReviewEvent = 'APPROVE' | 'REQUEST_CHANGES' | 'COMMENT';

export interface Review {
  id: number;
  number: number;
  body: string;
  author: Actor;
  state: 'PENDING' | 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED';
  commit: string;
  submittedAt: string | null;
  comments: ReviewComment[];
}

export interface IssueEvent {
  id: number;
  number: number;
  event: 'labeled' | 'unlabeled' | 'closed' | 'reopened' | 'renamed' | 'merged' | 'head_ref_deleted';
  actor: Actor;
  createdAt: string;
  label?: { name: string; color: string };
  rename?: { from: string; to: string };
}

/** The issue `other` is a sub-issue of the issue `number`, or blocks it. */
export interface Relation {
  kind: 'sub_issue' | 'blocked_by';
  number: number;
  other: number;
}

export interface CheckRun {
  id: number;
  sha: string;
  /** Without one it is in workflow 1. */
  workflow?: number;
  name: string;
  status: 'queued' | 'in_progress' | 'completed';
  conclusion: 'success' | 'failure' | 'neutral' | 'cancelled' | 'skipped' | 'timed_out' | 'action_required' | null;
  log: string;
  createdAt: string;
}

export interface CommitStatus {
  id: number;
  sha: string;
  context: string;
  state: 'pending' | 'success' | 'failure' | 'error';
  description: string | null;
  createdAt: string;
}

export interface Settings {
  private: boolean;
  requiredReviews: number;
  /** Makes a pull request whose base has moved read as `behind`. */
  requiresUpToDate?: boolean;
  /** False refuses the Checks API, as GitHub does for a fine-grained token. */
  checksReadable: boolean;
  /** False answers 404 for sub-issues and dependencies, as older Enterprise servers do. */
  hasSubIssues: boolean;
}

export interface RepositoryState {
  id: number;
  slug: string;
  defaultBranch: string;
  createdAt: string;
  pushedAt: string;
  settings: Settings;
  branches: { name: string; sha: string }[];
  labels: Label[];
  lastNumber: number;
  /** Issues and pull requests, which share their numbers. */
  items: (Issue | Pull)[];
  deletedNumbers: number[];
  /** Where the issues that left are now. */
  transfers: { number: number; repositoryId: number; newNumber: number }[];
  comments: Comment[];
  reviews: Review[];
  events: IssueEvent[];
  relations: Relation[];
  checkRuns: CheckRun[];
  statuses: CommitStatus[];
}

export function timestamp(): string {
  return `${new Date().toISOString().slice(0, 19)}Z`;
}

export function sameName(a: Actor, b: Actor): boolean {
  return a !== null && a.toLowerCase() === b?.toLowerCase();
}
