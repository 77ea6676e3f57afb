export { combineTokens, NO_TOKENS } from './backend.ts';
export type { Backend, Failure, FailureClass, Tokens, Transcript, TranscriptReader, Usage } from './backend.ts';
export { claude } from './claude.ts';
export { codex } from './codex.ts';
export { runAgent, type AgentExit, type Invocation } from './run.ts';
export { parseSpec, type AgentSpec } from './spec.ts';
