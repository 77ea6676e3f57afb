// All that the product does outside its own process and its files. `bundle.ts` puts these in place of the real ones.
import { fs } from 'memfs';
import type { Invocation } from '@org/agents';
import type { Launch } from '@org/processes';
import type { Request } from '../network.ts';
import { wiring } from './wiring.ts';

export const leanFetch = (url: string, request: Request) => wiring.world.network.fetch(url, request);
export const runAgent = (invocation: Invocation, launch: Launch) => wiring.world.agents.run(invocation, launch);
export const runShell = (_: string, launch: Launch) => wiring.world.agents.runCommand(launch);
export const reap = (tag: string) => wiring.world.agents.reap(tag);
export const TAG_VARIABLE = '';
export const signal = () => {};

export function BareRepository() {
  return wiring.world.origin;
}

// A kill never falls within a call, so a plain write is an atomic one.
const sync = (path: string, text: string) => fs.writeFileSync(path, text);
export default { sync, lockSync() {}, unlockSync() {} };

// There is one daemon at a time, so it gets every lock.
export const tryLock = () => true;
export { tryLock as tryDowngradeLock, tryLock as tryUpgradeLock, tryLock as unlock, tryLock as waitForLock };
export const gitEnvironment = () => ({});
