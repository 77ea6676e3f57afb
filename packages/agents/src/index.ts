export { combineTokens, NO_TOKENS, sumTokens } from './backend.ts';
export type * from './backend.ts';
export { claude } from './claude.ts';
export { codex } from './codex.ts';
export { count, word } from './fields.ts';
export { runAgent, type AgentExit, type Invocation } from './run.ts';
export { recognise, type Signatures } from './signatures.ts';
export { parseSpec, type AgentSpec } from './spec.ts';
export type * from './steps.ts';
