export { corePlugin } from './core-plugin.ts';
export { serve, type DaemonOptions, type Wake } from './serving/daemon.ts';
export { programOf } from './jobs/execute.ts';
export type { Observer, RunStart, RunWatch } from './operator/observer.ts';
export type { RepositorySetup } from './repository.ts';
export {
  AGENT_SPECS,
  ALLOWED_ISSUE_AUTHORS,
  executableSetting,
  GITHUB_SETTLE_SECONDS,
  HITL_HANDLE,
  MAX_COST_PER_DAY_USD,
  PASS_ENV,
  PLUGIN_TIMEOUT,
  POLL_INTERVAL,
} from './settings.ts';
export { cleanUp } from './maintenance/maintenance.ts';
export type { Swept } from './maintenance/sweep.ts';
export { explain, type Explanation } from './operator/explain.ts';
export { containAsync } from './plugins/contain.ts';
export { guarded } from './plugins/guarded.ts';
export { wouldStart, type Outlook } from './trust/first-start.ts';
export { tryOut, type TriedStep } from './operator/try-out.ts';
