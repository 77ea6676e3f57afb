export { isLoopback, linkTo, listenAt, obstacleToServing, parseAddress, type Address } from './server/address.ts';
export { keyIn } from './server/key.ts';
export { listen, type Dashboard } from './server/listen.ts';
export type { DashboardOptions, RecordFiles } from './server/options.ts';
