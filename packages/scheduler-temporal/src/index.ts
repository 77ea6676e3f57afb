export { drainHost } from './drain.ts';
export type { FleetOptions, SharedBoard } from './host/options.ts';
export { TemporalScheduler } from './host/temporal-scheduler.ts';
export type { Server } from './server.ts';
