import type { Package } from './workspace.ts';

/** Lowest first. Support stands above the workflow, so only the app's local mode and demo can run on stand-ins. */
export const LAYERS = [
  'ground',
  'platform',
  'contract',
  'rules',
  'engine',
  'plugin',
  'support',
  'app',
  'tool',
] as const;
export type Layer = (typeof LAYERS)[number];

/** Layers that decide and cannot act. Besides rules packages, they may import only these, none of which does I/O. */
const PURE_LAYERS: Partial<Record<Layer, readonly string[]>> = {
  plugin: ['@org/registry', 'valibot'],
  rules: ['@org/registry', 'valibot', 'commonmark', 'node:crypto'],
};

/** Absent unless the package has exactly one layer tag, and that a known one. */
export function layerOf({ tags }: Package): Layer | undefined {
  const [tag, ...others] = tags.filter((candidate) => candidate.startsWith('layer:'));
  return others.length === 0 ? LAYERS.find((layer) => tag === `layer:${layer}`) : undefined;
}

export function isPure(layer: Layer): boolean {
  return layer in PURE_LAYERS;
}

/** Why source in a layer may not import a module, if it may not. Only workspace packages have a `target` layer. */
export function objectionTo(layer: Layer, module: string, target: Layer | undefined): string | undefined {
  const allowed = PURE_LAYERS[layer];
  if (allowed && target !== 'rules' && !allowed.includes(module)) {
    return `the ${layer} layer may import only rules packages and ${allowed.join(', ')}`;
  }
  if (target === undefined) return undefined;
  if (layer === 'ground') return 'the ground layer has no workspace dependencies';
  if (LAYERS.indexOf(target) <= LAYERS.indexOf(layer)) return undefined;
  if (target === 'support') return 'support packages are only for the app, tests and tools';
  return `imports never go upward, and the ${target} layer is above the ${layer} layer`;
}
