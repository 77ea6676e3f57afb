import { readdir, readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

/** Inherited by everything that a run starts, even by what leaves its process group. */
export const TAG_VARIABLE = 'ORCHESTRATOR_RUN_TAG';

const MAX_ROUNDS = 50;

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
  const pids = (await readdir('/proc').catch((): string[] => [])).map(Number).filter(Number.isInteger);
  const environments = await Promise.all(pids.map((pid) => readFile(`/proc/${pid}/environ`).catch(() => undefined)));
  return pids.filter((_, index) => environments[index]?.includes(`${TAG_VARIABLE}=${tag}\0`));
}
