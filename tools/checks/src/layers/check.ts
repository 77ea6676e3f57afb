import { listFiles } from '../files.ts';
import { cyclesIn } from './cycles.ts';
import { isPure, layerOf, LAYERS, objectionTo } from './policy.ts';
import { isTestCode, usesIn, type Use } from './uses.ts';
import { Workspace, type Package } from './workspace.ts';

/** Holds every import and every package.json to the layer rules. Returns one line for each problem. */
export function checkLayers(root: string): string[] {
  const files = listFiles(root);
  const workspace = new Workspace(root, files);
  if (workspace.packages.length === 0) return ['package.json: its "workspaces" match no package.'];
  const uses = usesIn(root, files, workspace);

  return [
    ...workspace.packages
      .filter((member) => layerOf(member) === undefined)
      .map(({ manifestPath }) => `${manifestPath}: "nx.tags" needs exactly one of layer:${LAYERS.join('|')}.`),
    ...uses.flatMap((use) => {
      const reason = whyForbidden(use, workspace);
      const what = use.specifier === undefined ? 'a computed name' : `"${use.specifier}"`;
      return reason ? [`${use.path}:${use.line}: cannot import ${what}: ${reason}.`] : [];
    }),
    ...workspace.packages.flatMap((member) => unusedDependencies(member, uses, workspace)),
    ...cyclesIn(workspace).map((cycle) => `Dependency cycle: ${cycle.join(' -> ')}.`),
  ];
}

function whyForbidden(use: Use, workspace: Workspace): string | undefined {
  const { owner, inTest, target } = use;
  // Tests may cross layers, to put a package together with the real things around it.
  const layer = inTest ? undefined : layerOf(owner);
  switch (target.kind) {
    case 'computed':
      return layer && isPure(layer) ? `the ${layer} layer must name what it imports` : undefined;
    case 'file':
      if (workspace.ownerOf(target.path) !== owner || /^(\.\.)?\//.test(target.path)) {
        return `the path leaves ${owner.name}; import other packages by name`;
      }
      return !inTest && isTestCode(target.path) ? 'source may not import test code' : undefined;
    case 'builtin':
      return layer && objectionTo(layer, target.name, undefined);
    case 'package': {
      if (target.name === owner.name) return undefined;
      const member = workspace.named(target.name);
      const objection = layer && objectionTo(layer, target.name, member && layerOf(member));
      return objection ?? whyUndeclared(use, target.name, workspace);
    }
  }
}

function whyUndeclared({ owner, inTest }: Use, name: string, { root }: Workspace): string | undefined {
  const forTests = inTest ? [...owner.devDependencies, ...root.devDependencies] : [];
  if ([...owner.dependencies, ...forTests].includes(name)) return undefined;
  return `add ${name} to "${inTest ? 'devDependencies' : 'dependencies'}" in ${owner.manifestPath}`;
}

function unusedDependencies(member: Package, uses: readonly Use[], workspace: Workspace): string[] {
  return [...member.dependencies, ...member.devDependencies]
    .filter((name) => workspace.named(name))
    .flatMap((name) => {
      const found = uses.filter(({ owner, target }) => owner === member && 'name' in target && target.name === name);
      if (found.length === 0) return [`${member.manifestPath}: nothing imports ${name}; remove it.`];
      if (member.dependencies.includes(name) && found.every(({ inTest }) => inTest)) {
        return [`${member.manifestPath}: only tests import ${name}; move it to "devDependencies".`];
      }
      return [];
    });
}
