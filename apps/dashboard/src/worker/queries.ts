import type { Analytics, AnalyticsFilter, History, Run, RunFilter, Runs } from '../answers.ts';
import type { RecordFiles } from '../server/options.ts';
import { analyse } from './analytics.ts';
import { EventIndex } from './event-index.ts';
import { FollowedFile } from './followed-file.ts';
import { historyOf } from './history.ts';
import { TrajectoryIndex } from './trajectory-index.ts';

export interface Queries {
  readonly prepare: (nothing: undefined) => void;
  readonly analytics: (filter: AnalyticsFilter) => Analytics;
  readonly history: (subject: { repo: string; issue: number }) => History;
  readonly runs: (filter: RunFilter) => Runs;
  readonly run: (id: string) => Run | undefined;
}

/** A file is first read when a query needs it, and each answer covers all that was written before it. */
export function queriesOn(files: RecordFiles): Queries {
  const analytics = new FollowedFile(files.analytics, (readBack) => new EventIndex(readBack));
  const audit = new FollowedFile(files.audit, (readBack) => new EventIndex(readBack));
  const trajectories = new FollowedFile(files.trajectories, (readBack) => new TrajectoryIndex(readBack));
  return {
    prepare: () => void analytics.current(),
    analytics: (filter) => analyse(analytics.current(), filter),
    history: ({ repo, issue }) => historyOf(analytics.current(), audit.current(), repo, issue),
    runs: (filter) => trajectories.current().runs(filter),
    run: (id) => trajectories.current().run(id),
  };
}
