export type { AgentFiles } from './agent-files.ts';
export { empty, hide, read, write, type Mount } from './mounts.ts';
export { obstacleToSandbox } from './obstacle.ts';
export { Sandbox, type Access, type Confinement, type Policy } from './sandbox.ts';
