import { fact, type FactsOf, type Patch } from '@org/registry';
import * as v from 'valibot';

/** Where children stand among the splits of oversized commits. It is handed down, so that splitting ends somewhere. */
const lineage = v.object({
  root: fact.id,
  depth: fact.count,
  cycle: fact.id,
  generation: fact.id,
  snapshot_ref: v.optional(fact.ref),
  snapshot_sha: v.optional(fact.sha),
  snapshot_base: v.optional(fact.sha),
});

export const familyFacts = {
  /** In the order of the split's slices. */
  children: v.array(fact.id),
  /** The indexes that each child waits for, by its own index. */
  dep_graph: v.record(v.string(), v.array(fact.count)),
  umbrella: fact.flag,
  expected_children_count: fact.count,
  split_attempt: fact.text,
  /** What the current children were born with. */
  split_lineage: lineage,
  decomposed_at: fact.time,
  /** The children, of any split, that may still need this issue's snapshots. */
  late_consumers: v.array(fact.id),
  late_cancelled: fact.flag,

  parent_number: fact.id,
  /** Whether people have been told that the parent no longer waits for this child. */
  told_left_behind: fact.flag,
  late_ancestry_root_issue: fact.id,
  late_ancestry_depth: fact.count,
  late_ancestry_parent: fact.id,
  late_ancestry_cycle_id: fact.id,
  late_ancestry_generation: fact.id,
  late_ancestry_snapshot_ref: fact.ref,
  late_ancestry_snapshot_sha: fact.sha,
};

declare module '@org/registry' {
  interface Facts extends FactsOf<typeof familyFacts> {}
}

export type Lineage = v.InferOutput<typeof lineage>;

export const NO_CHILDREN: Patch = {
  children: null,
  dep_graph: null,
  umbrella: null,
  expected_children_count: null,
  split_attempt: null,
};

/** All that a child inherits. */
export function ancestryFrom(parent: number, born: Lineage | undefined): Patch {
  if (!born) return { parent_number: parent };
  return {
    parent_number: parent,
    late_ancestry_parent: parent,
    late_ancestry_root_issue: born.root,
    late_ancestry_depth: born.depth,
    late_ancestry_cycle_id: born.cycle,
    late_ancestry_generation: born.generation,
    late_ancestry_snapshot_ref: born.snapshot_ref,
    late_ancestry_snapshot_sha: born.snapshot_sha,
  };
}

/** What the children of an ordinary split are born with. Replacements stand where those that they replace stood. */
export function lineageBelow(state: FactsOf<typeof familyFacts>): Lineage | undefined {
  const [own, earlier] = [ancestryOf(state), state.split_lineage];
  if (!earlier) return own && { ...own, depth: own.depth + 1 };
  const { root, depth, cycle, generation } = earlier;
  // With no consumers left, the snapshot has been deleted.
  return state.late_consumers ? earlier : { root, depth, cycle, generation };
}

/** Part of a lineage would pass for none, and so would let splitting start again from depth 0. */
export function hasBrokenAncestry(state: FactsOf<typeof familyFacts>): boolean {
  const { late_ancestry_root_issue: root, late_ancestry_depth: depth, late_ancestry_snapshot_ref: ref } = state;
  const some = root ?? depth ?? ref ?? state.late_ancestry_cycle_id ?? state.late_ancestry_generation;
  const isHalfLent = !ref !== !state.late_ancestry_snapshot_sha;
  return isHalfLent || (some !== undefined && !ancestryOf(state));
}

/** Where an issue stands. The snapshot that it was lent is not its to hand on, and is left out. */
export function ancestryOf(state: FactsOf<typeof familyFacts>): Lineage | undefined {
  const read = v.safeParse(lineage, {
    root: state.late_ancestry_root_issue,
    depth: state.late_ancestry_depth,
    cycle: state.late_ancestry_cycle_id,
    generation: state.late_ancestry_generation,
  });
  return read.success ? read.output : undefined;
}
