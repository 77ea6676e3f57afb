import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { bundle } from './bundle.ts';
import type { Sabotage } from './sabotage.ts';
import type { Scenario } from './scenario.ts';
import type { Property, World } from './world.ts';

export interface Order {
  /** Seeds, or scenarios as they are. */
  readonly cases: readonly (number | Scenario)[];
  readonly shrinks?: boolean;
  readonly traces?: boolean;
  /** A thread stops at its first failure of this property. */
  readonly stopsAt?: Property;
}

export interface Result {
  readonly seed?: number;
  readonly scenario: Scenario;
  readonly violation: World['violation'];
  readonly trace: readonly string[];
  readonly runs: number;
  /** The labels, parks and roles that came up. */
  readonly reached: readonly string[];
}

interface Options {
  readonly sabotage?: Sabotage;
  readonly threads?: number;
  readonly onResult?: (result: Result) => void;
}

export function seeds(count: number, from = 1): number[] {
  return Array.from({ length: count }, (_, index) => from + index);
}

export async function simulate(order: Order, { sabotage, threads = 1, onResult }: Options = {}): Promise<Result[]> {
  const directory = await mkdtemp(join(tmpdir(), 'simulation-'));
  const program = join(directory, 'worker.mjs');
  const results: Result[] = [];
  try {
    await bundle(program, sabotage);
    const shares = seeds(threads, 0).map((thread) => order.cases.filter((_, index) => index % threads === thread));
    const workers = shares.map(
      (cases) =>
        new Worker(program, {
          workerData: { ...order, cases },
          execArgv: [],
          resourceLimits: { maxYoungGenerationSizeMb: 96 },
        }),
    );
    for (const worker of workers) {
      worker.on('message', (result: Result) => {
        results.push(result);
        onResult?.(result);
      });
    }
    await Promise.all(workers.map((worker) => once(worker, 'exit')));
    return results;
  } finally {
    await rm(directory, { recursive: true });
  }
}

export function failuresIn(results: readonly Result[]): string[] {
  return results.flatMap(({ seed, violation }) =>
    violation ? `seed ${seed}: ${violation.property}: ${violation.message}` : [],
  );
}
