export { childEnvironment, secretsIn, type Environment } from './environment.ts';
export { reap } from './reap.ts';
export { runShell } from './shell.ts';
export { commandLine, spawnOptions, supervise, type Exit, type Launch } from './supervise.ts';
export { tailOf } from './tail.ts';
