export { count, NO_TOKENS, recognise, sumTokens, word } from '@org/agents';
export type {
  Backend,
  Ending,
  Failure,
  OfferedSkill,
  RawStep,
  RunState,
  RunStep,
  StepReader,
  TurnUsage,
  Signatures,
  Tokens,
  Usage,
} from '@org/agents';
export { parsedBy, setting, type Setting } from '@org/config';
export type { Checkout } from '@org/git-worktrees';
export type { CheckResult, Comment, Review } from '@org/github';
export { toAscii, type Change } from '@org/pinned-state';
export * from './decision.ts';
export * from './facts.ts';
export type { PlacedStage } from './graph.ts';
export type * from './issue.ts';
export type * from './observations.ts';
export * from './plan.ts';
export * from './plugin.ts';
export * from './registry.ts';
export type * from './repository-rules.ts';
