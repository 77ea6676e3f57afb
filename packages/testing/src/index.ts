export type { AgentCall, RawOutput, Script } from './agent-call.ts';
export { BUILT_CLI } from './built-cli.ts';
export {
  crashTest,
  FAULTS,
  type CrashOptions,
  type CrashReport,
  type Fault,
  type Harm,
  type Journey,
} from './crash-harness.ts';
export { Daemon, type Exit } from './daemon.ts';
export { differences, endStateOf } from './end-state.ts';
export { APP, BOT, OPERATOR, IssueView } from './issue-view.ts';
export * from './script.ts';
export { ScriptedAgents, type RecordedRun } from './scripted-agents.ts';
export { SCRIPTED_USAGE, streamOf } from './streams.ts';
export { World, type Variables, type WorldOptions } from './world.ts';
