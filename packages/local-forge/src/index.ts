export type { Conditions } from './conditions.ts';
export type { Fate, IncomingRequest, Intercept, LoggedRequest } from './exchange.ts';
export { startForge, type Forge, type ForgeOptions } from './forge.ts';
export type { RefUpdate } from './git-protocol.ts';
export type { ForgeApp } from './model/app.ts';
export type { CheckRun, Comment, CommitStatus, Issue, Label, Pull, Review, ReviewComment } from './model/records.ts';
export { Refusal } from './model/refusal.ts';
export type { Repo } from './model/repo.ts';
