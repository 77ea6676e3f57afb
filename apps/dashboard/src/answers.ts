// What the server sends and the pages read.
import type { LiveLine, PostedCard } from '@org/telemetry';

export interface Site {
  readonly forgeUrl?: string;
  readonly stages: readonly string[];
  readonly local: boolean;
  readonly keeps: Readonly<Record<'analytics' | 'audit' | 'trajectories', boolean>>;
}

export interface DaemonState {
  readonly running: boolean;
  readonly problems: readonly { readonly repo: string; readonly problem: string }[];
}

export interface BoardAnswer {
  readonly cards: readonly PostedCard[];
  readonly daemon: DaemonState;
}

export interface CardAnswer {
  readonly card?: PostedCard;
  readonly daemon: DaemonState;
}

export interface LiveAnswer {
  /** Names the run. When it changes, the lines start again. */
  readonly run?: string;
  readonly lines: readonly LiveLine[];
  /** Where to go on from. */
  readonly offset: number;
  /** Whether earlier lines were left out. */
  readonly skipped: boolean;
}

/** A line of a record file. Anything may be missing or of another type, since people edit and merge these files. */
export type Fields = Readonly<Record<string, unknown>>;

/** Times are in seconds since 1970, and `to` is not included. */
export interface Filter {
  readonly from?: number;
  readonly to?: number;
  readonly repo?: string;
  readonly issue?: number;
  readonly stage?: string;
}

export interface AnalyticsFilter extends Filter {
  readonly event?: string;
  /** The viewer's seconds ahead of UTC, by which days and hours are told. */
  readonly zone?: number;
}

/** Agent runs, added up. A run that timed out has also failed. */
export interface Tally {
  runs: number;
  failed: number;
  timedOut: number;
  /** By a shutdown. */
  stopped: number;
  unpriced: number;
  costUsd: number;
  tokens: number;
  seconds: number;
}

export type Group = Tally & { readonly name: string };

export interface Count {
  readonly name: string;
  readonly count: number;
}

export interface Series {
  readonly name: string;
  readonly values: readonly number[];
}

/** All counts are of sessions. */
export interface SkillUse {
  readonly name: string;
  level?: string;
  offered: number;
  used: number;
  mentioned: number;
}

export interface Analytics {
  readonly file: { readonly records: number; readonly unreadable: number };
  readonly choices: Readonly<Record<'repo' | 'stage' | 'event', readonly string[]>>;
  readonly total: Tally & { readonly reworkUsd: number; readonly resolved: number; readonly passErrors: number };
  readonly overTime: {
    /** Seconds to a bar. */
    readonly step: number;
    readonly times: readonly number[];
  } & Readonly<Record<'cost' | 'tokens' | 'runs' | 'resolved', readonly Series[]>>;
  readonly by: Readonly<Record<'stage' | 'round' | 'repo' | 'backend' | 'role', readonly Group[]>>;
  readonly costliest: readonly (Tally & { readonly repo: string; readonly issue: number; readonly title?: string })[];
  readonly events: readonly Count[];
  readonly parks: readonly Count[];
  /** The 168 hours of the week, from Monday's first. */
  readonly week: readonly number[];
  readonly skills: { readonly sessions: number; readonly uses: readonly SkillUse[] };
  readonly lastRuns: readonly Fields[];
}

export interface History {
  /** Newest first. */
  readonly events: readonly Fields[];
  readonly earlier: number;
  readonly total: Tally;
  readonly byStage: readonly Group[];
}

export interface RunFilter extends Filter {
  readonly role?: string;
  readonly backend?: string;
  readonly text?: string;
}

export interface RunSummary {
  readonly id: string;
  readonly ts: string;
  readonly repo: string;
  readonly issue: number;
  readonly stage: string;
  readonly role: string;
  readonly backend: string;
  readonly steps: number;
  readonly toolCalls: number;
  readonly tokens: number;
  readonly costUsd?: number;
  readonly failed: boolean;
  /** How its last message begins. */
  readonly opening: string;
}

export interface Runs {
  readonly file: Analytics['file'];
  readonly choices: Readonly<Record<'repo' | 'stage' | 'role' | 'backend', readonly string[]>>;
  readonly total: Readonly<Record<'runs' | 'toolCalls' | 'tokens' | 'costUsd', number>>;
  /** Newest first. */
  readonly latest: readonly RunSummary[];
}

export interface Run {
  readonly summary: RunSummary;
  readonly record: Fields;
}
