export { Fleet, FleetHost } from './fleet.ts';
export { obstacleToTemporal, TemporalServer } from './temporal-server.ts';
