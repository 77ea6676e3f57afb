import type { Guard, Stage, Traits } from './plugin.ts';

/** A stage with its defaults filled in and its place in the workflow worked out. */
export interface PlacedStage extends Stage {
  readonly label: string | null;
  readonly traits: Traits;
  /** Every stage that it may move to, by its own plans or by a guard's. */
  readonly exits: ReadonlySet<string>;
}

/** Applies insertions in order. Several stages inserted at one place run in the order of their plugins. */
export function placeStages(
  stages: readonly Stage[],
  guards: readonly Guard[],
  complain: (stage: Stage, what: string) => void,
): PlacedStage[] {
  const next = new Map(stages.map((stage) => [stage.name, stage.next]));
  const traits = new Map(stages.map((stage) => [stage.name, stage.traits ?? {}]));

  for (const stage of stages) {
    if (!stage.insert) continue;
    const { after, before } = stage.insert;
    const predecessor = lineFrom(after, next).find((name) => next.get(name) === before);
    if (predecessor === undefined) {
      complain(stage, `cannot go between "${after}" and "${before}", since the one does not lead to the other`);
      continue;
    }
    next.set(predecessor, stage.name).set(stage.name, before);
    // Feedback is for the developer, so an inserted stage must leave it unread.
    traits.set(stage.name, { ...traits.get(before), takesFeedback: false, ...stage.traits });
  }

  return stages.map((stage) => {
    const declared = traits.get(stage.name) ?? {};
    const [unlabelled, unended] = [stage.label === null, !declared.terminal];
    const own = {
      ...declared,
      inserted: stage.insert !== undefined,
      unlabelled,
      unended,
      labelled: unended && !unlabelled,
    };
    const byGuards = guards.filter((guard) => own[guard.appliesTo]).flatMap((guard) => guard.transitions ?? []);
    const exits = [next.get(stage.name) ?? [], stage.transitions ?? [], byGuards].flat();
    return {
      ...stage,
      label: stage.label === undefined ? `workflow:${stage.name}` : stage.label,
      next: next.get(stage.name),
      traits: own,
      exits: new Set(exits.filter((name) => name !== stage.name)),
    };
  });
}

function lineFrom(start: string, next: ReadonlyMap<string, string | undefined>): string[] {
  const line = new Set([start]);
  for (const name of line) line.add(next.get(name) ?? name);
  return [...line];
}
