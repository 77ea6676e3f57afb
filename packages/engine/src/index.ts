export { corePlugin } from './core-plugin.ts';
export { serve, type DaemonOptions } from './daemon.ts';
export { programOf } from './jobs/execute.ts';
export type { RepositorySetup } from './repository.ts';
export { AGENT_SPECS, executableSetting, PASS_ENV } from './settings.ts';
