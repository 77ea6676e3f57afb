import type { PlacedStage, Registry } from '@org/registry';

/** The workflow in Mermaid. The endings that guards add are left out: an arrow from every stage would bury the rest. */
export function stateDiagramOf(registry: Registry): string {
  const isDrawn = ({ next, transitions = [] }: PlacedStage, exit: string): boolean =>
    !registry.stage(exit).traits.terminal || exit === next || transitions.includes(exit);
  const lines = registry.stages.flatMap((stage) => {
    const arrows = [...stage.exits].filter((exit) => isDrawn(stage, exit)).map((exit) => `${stage.name} --> ${exit}`);
    return stage.traits.terminal ? [...arrows, `${stage.name} --> [*]`] : arrows;
  });
  return ['stateDiagram-v2', ...lines].join('\n  ');
}
