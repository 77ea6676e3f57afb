import { availableParallelism } from 'node:os';
import type { Fate } from '@org/local-forge';
import pLimit from 'p-limit';
import { differences, endStateOf } from './end-state.ts';
import { BOT } from './issue-view.ts';
import { World, type WorldOptions } from './world.ts';

/** What people do, with `world.settle()` wherever the daemon gets its turn. */
export interface Journey extends WorldOptions {
  play(world: World): Promise<void>;
}

export const FAULTS = ['killed before', 'killed after', 'response lost'] as const;
export type Fault = (typeof FAULTS)[number];

export interface Harm {
  readonly fault: Fault;
  /** Which write was hit: its place in the journey, its method and its path. */
  readonly write: string;
  readonly differences: readonly string[];
}

export interface CrashReport {
  /** The writes of the clean run, pushes included. */
  readonly writes: readonly string[];
  readonly runs: number;
  readonly harms: readonly Harm[];
}

export interface CrashOptions {
  readonly faults?: readonly Fault[];
  /** Picks the writes to hit, from their descriptions in order. By default it is all of them. */
  readonly where?: (write: string, index: number, all: readonly string[]) => boolean;
}

/** Plays a journey cleanly, then again with each fault at each write, and compares what is left at the end. */
export async function crashTest(
  journey: Journey,
  { faults = FAULTS, where = () => true }: CrashOptions = {},
): Promise<CrashReport> {
  const clean = await playWith(journey);
  const cases = clean.writes.flatMap((write, index, all) =>
    where(write, index, all) ? faults.map((fault) => ({ fault, index, write: `${index + 1}: ${write}` })) : [],
  );
  const outcomes = await pLimit(availableParallelism()).map(cases, async ({ fault, index, write }): Promise<Harm> => {
    try {
      const { endState, writes } = await playWith(journey, { fault, index });
      if (writes.length <= index) throw new Error('The journey never reached this write.');
      return { fault, write, differences: differences(clean.endState, endState) };
    } catch (error) {
      return { fault, write, differences: [String(error)] };
    }
  });
  return { writes: clean.writes, runs: cases.length, harms: outcomes.filter((harm) => harm.differences.length > 0) };
}

async function playWith(
  journey: Journey,
  hit?: { fault: Fault; index: number },
): Promise<{ writes: string[]; endState: string[] }> {
  const world = await World.create(journey);
  const writes: string[] = [];
  world.forge.intercept = ({ write, login, method, path }) => {
    if (!write || login !== BOT) return undefined;
    writes.push(`${method} ${path}`);
    return hit?.index === writes.length - 1 ? strike(world, hit.fault) : undefined;
  };
  try {
    await journey.play(world);
    return { writes, endState: await endStateOf(world) };
  } finally {
    await world.close();
  }
}

async function strike(world: World, fault: Fault): Promise<Fate> {
  const kill = async (): Promise<void> => void (await world.daemons.at(-1)?.stop('SIGKILL'));
  switch (fault) {
    case 'killed before':
      await kill();
      return { drop: 'before' };
    case 'killed after':
      return { drop: 'after', meanwhile: kill };
    case 'response lost':
      return { drop: 'after' };
  }
}
