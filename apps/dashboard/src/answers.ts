// What the server sends and the pages read.
import type { PostedCard } from '@org/telemetry';

export interface Site {
  readonly forgeUrl?: string;
  readonly stages: readonly string[];
  readonly local: boolean;
  readonly besideDaemon: boolean;
  readonly keeps: Readonly<Record<'analytics' | 'audit' | 'trajectories', boolean>>;
}

export interface BoardAnswer {
  readonly cards: readonly PostedCard[];
  /** Unknown when the dashboard runs by itself. */
  readonly healthy?: boolean;
}
