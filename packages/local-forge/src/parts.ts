// The forge without its server, for a simulation that answers requests in its own process and on its own clock.
export { apiProtocol } from './api/protocol.ts';
export { defaultConditions } from './conditions.ts';
export { Downloads } from './downloads.ts';
export type { Answer, Protocol } from './exchange.ts';
export type { NewCommit } from './model/bare-repository.ts';
export { withFreshBranches } from './model/branches.ts';
export { Repositories } from './model/repositories.ts';
export { emptySite, ensureUser } from './model/site.ts';
