import { readdir, readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

/** Inherited by everything that a run starts, even by what leaves its process group. */
export const TAG_VARIABLE = 'ORCHESTRATOR_RUN_TAG';

const MAX_ROUNDS = 50;
const MAX_LISTINGS = 5;

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has already ended.
  }
}

/** Kills every process that carries the tag. Without `/proc` none can be found. */
export async function reap(tag: string): Promise<void> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const pids = await tagged(tag);
    if (pids.length === 0) return;
    for (const pid of pids) signal(pid, 'SIGKILL');
    await sleep(20);
  }
  throw new Error('Processes left by an earlier run would not end.');
}

async function tagged(tag: string): Promise<number[]> {
  const seen = new Set<number>();
  // A process may fork and exit between being listed and being read. Its child is in the next listing.
  for (let listing = 0; listing < MAX_LISTINGS; listing++) {
    const names = await readdir('/proc').catch((): string[] => []);
    const pids = names.map(Number).filter((pid) => Number.isInteger(pid) && !seen.has(pid));
    const environments = await Promise.all(pids.map(environmentOf));
    const found = pids.filter((_, index) => environments[index]?.split('\0').includes(`${TAG_VARIABLE}=${tag}`));
    if (found.length > 0 || pids.length === 0) return found;
    for (const pid of pids) seen.add(pid);
  }
  return [];
}

/** The environment reads as empty during an `exec`, so a busy process that shows none is asked again. */
async function environmentOf(pid: number): Promise<string | undefined> {
  const read = (file: string): Promise<string | undefined> =>
    readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => undefined);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const environment = await read('environ');
    if (environment !== '') return environment;
    if (!/^State:\s+[RD]/m.test((await read('status')) ?? '')) break;
    await sleep(2);
  }
  return read('environ');
}
