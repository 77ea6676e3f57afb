import { posix } from 'node:path';
import type { CreateNodes, CreateNodesResult, TargetConfiguration } from 'nx/src/devkit-exports';

/** Gives every package the same targets, so that a new one needs only its package.json. */
export const createNodes: CreateNodes = [
  '{packages,apps,tools}/*/package.json',
  (manifests) => manifests.map((manifest) => [manifest, projectAt(posix.dirname(manifest))]),
];

function projectAt(directory: string): CreateNodesResult {
  const targets: Record<string, TargetConfiguration> = {
    // The slash keeps `packages/git` from selecting `packages/github` too.
    test: { command: `vitest run ${directory}/ --passWithNoTests`, dependsOn: ['orchestrator:build'] },
    lint: { command: `oxlint ${directory}` },
    typecheck: { command: `node --import tsx tools/nx-plugin/src/typecheck.ts ${directory}` },
  };
  return { projects: { [directory]: { targets } } };
}
