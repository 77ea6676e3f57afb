export { tryClaim, type Claim } from './claim.ts';
export { LocalScheduler } from './local-scheduler.ts';
export { nameOf, type IssueKey, type Outcome, type Pass, type Scheduler, type Turn } from './scheduler.ts';
export type { Limits } from './slots.ts';
export { HostLock } from './host-lock.ts';
