import { marker } from '@org/prompts';
import type { Issue } from '@org/registry';
import { ancestryOf, type Lineage } from './facts.ts';

const RECEIPT =
  /<!--orchestrator-(?:split-child:issue=(\d+):attempt=([0-9a-f]{16}):index=(\d+):lineage=(none|\d+(?:-\d+){3})|late-child:issue=(\d+):cycle=(\d+):generation=(\d+):index=(\d+))-->/g;

/** What a child's body says of its birth. */
export interface Receipt {
  readonly parent: number;
  /** Names the split. A late one is named by its cycle and generation. */
  readonly attempt: string;
  readonly index: number;
  /** `ROOT-DEPTH-CYCLE-GENERATION`, `none`, or missing where the attempt stands for it. */
  readonly lineage?: string;
}

export function lateAttempt(cycle: number | string, generation: number | string): string {
  return `late-${cycle}-${generation}`;
}

export function receiptFor(parent: number, attempt: string, index: number, born: Lineage | undefined): string {
  return born && attempt === lateAttempt(born.cycle, born.generation)
    ? marker(`late-child:issue=${parent}:cycle=${born.cycle}:generation=${born.generation}:index=${index}`)
    : marker(`split-child:issue=${parent}:attempt=${attempt}:index=${index}:lineage=${spell(born)}`);
}

/** Anybody can paste a receipt, so it counts only on an issue that we opened. A slice may quote one, so the last governs. */
export function receiptOf({ author, body }: Issue): Receipt | undefined {
  const found = author.self ? [...body.matchAll(RECEIPT)].at(-1) : undefined;
  if (!found) return undefined;
  const [, parent, attempt, index, lineage, lateParent, cycle = '', generation = '', lateIndex] = found;
  return {
    parent: Number(parent ?? lateParent),
    attempt: attempt ?? lateAttempt(cycle, generation),
    index: Number(index ?? lateIndex),
    lineage,
  };
}

/** Whether a child's state is the one that its receipt owes it. */
export function agreesWith({ state }: Issue, { parent, attempt, lineage }: Receipt): boolean {
  const born = ancestryOf(state);
  if (state.parent_number !== parent) return false;
  if (lineage !== undefined) return spell(born) === lineage;
  return born !== undefined && born.depth > 0 && lateAttempt(born.cycle, born.generation) === attempt;
}

function spell(born: Lineage | undefined): string {
  return born ? `${born.root}-${born.depth}-${born.cycle}-${born.generation}` : 'none';
}
