export { LOG_LEVELS, openLog, type Log, type LogLevel } from './log.ts';
export { redactor, type Redact, type Redactor } from './redact.ts';
export { Board, type PostedCard } from './board.ts';
export type { Card } from './card.ts';
export { isGap, LiveFile, livePath, type LiveLine } from './live-steps.ts';
export { readHealth, writeHealth, type Health, type RepositoryHealth } from './health.ts';
export { asTheyStand } from './standing.ts';
export { messageOf } from './message-of.ts';
