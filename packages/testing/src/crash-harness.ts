import { availableParallelism } from 'node:os';
import type { Fate } from '@org/local-forge';
import pLimit from 'p-limit';
import { differences, endStateOf } from './end-state.ts';
import { BOT } from './issue-view.ts';
import { World, type WorldOptions } from './world.ts';

/** What people do, with `world.settle()` wherever the daemon gets its turn. */
export interface Journey extends WorldOptions {
  play(world: World): Promise<void>;
  /** Spares the creation of labels and this many of the first `settle` calls, where another journey covers them. */
  readonly sparedSettles?: number;
  /** Spares the writes that are made while this holds, for the same reason. */
  spares?(world: World): boolean;
  /** Set where a person races the daemon, so that more than one end is right. Only what `play` asserts is checked. */
  readonly endsVary?: boolean;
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
  /** How many faults were dealt in all. */
  readonly strikes: number;
  readonly harms: readonly Harm[];
}

export interface CrashOptions {
  readonly faults?: readonly Fault[];
  /**
   * `each` plays the journey once for every write and fault. `throughout` plays it three times for every fault, and
   * each time hits every third write, which is some six times quicker.
   */
  readonly hit?: 'each' | 'throughout';
}

/** Writes go through between faults, so that what a recovery leaves behind is not hidden by the next one. */
const SPACING = 3;

interface Case {
  readonly fault: Fault;
  readonly write: string;
  readonly hits: (index: number) => boolean;
}

/** Plays a journey cleanly, then again with each fault at each write, and compares what is left at the end. */
export async function crashTest(
  journey: Journey,
  { faults = FAULTS, hit = 'each' }: CrashOptions = {},
): Promise<CrashReport> {
  const clean = await playWith(journey);
  const cases = faults.flatMap((fault) => casesOf(fault, hit, clean.writes));
  let strikes = 0;
  const outcomes = await pLimit(availableParallelism()).map(cases, async (one): Promise<Harm> => {
    const { fault, write } = one;
    try {
      const { endState, struck } = await playWith(journey, one);
      if (struck === 0) throw new Error('The journey never reached this write.');
      strikes += struck;
      return { fault, write, differences: journey.endsVary ? [] : differences(clean.endState, endState) };
    } catch (error) {
      return { fault, write, differences: [String(error)] };
    }
  });
  return { writes: clean.writes, strikes, harms: outcomes.filter((harm) => harm.differences.length > 0) };
}

function casesOf(fault: Fault, hit: CrashOptions['hit'], writes: readonly string[]): Case[] {
  if (hit === 'each')
    return writes.map((write, at) => ({ fault, write: `${at + 1}: ${write}`, hits: (index) => index === at }));
  // A write that was stopped before it happened is sent again, and that repeat is not counted.
  const period = SPACING + (fault === 'killed before' ? 1 : 0);
  return Array.from({ length: SPACING }, (_, first) => ({
    fault,
    write: `one in ${SPACING}, from write ${first + 1}`,
    // The bound ends a journey that loops.
    hits: (index) => index < writes.length * 4 && index % period === first,
  }));
}

async function playWith(
  journey: Journey,
  one?: Case,
): Promise<{ writes: string[]; struck: number; endState: string[] }> {
  const world = await World.create(journey);
  world.agents.indiscreet = true;
  const writes: string[] = [];
  let struck = 0;
  world.forge.intercept = ({ write, login, method, path }) => {
    const { sparedSettles: spared } = journey;
    const isSpared = spared !== undefined && (world.settles < spared || /^\/repos\/[^/]+\/[^/]+\/labels$/.test(path));
    if (!write || login !== BOT || isSpared || journey.spares?.(world)) return undefined;
    writes.push(`${method} ${path}`);
    if (!one?.hits(writes.length - 1)) return undefined;
    struck++;
    return strike(world, one.fault);
  };
  try {
    await journey.play(world);
    return { writes, struck, endState: await endStateOf(world) };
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
