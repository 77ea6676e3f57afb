export { tryClaim, type Claim } from './claim.ts';
export { LocalScheduler } from './local-scheduler.ts';
export { nameOf } from './scheduler.ts';
export type * from './scheduler.ts';
export type { Limits } from './slots.ts';
export { HostLock } from './host-lock.ts';
