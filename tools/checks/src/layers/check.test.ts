import { describe, expect, test } from 'vitest';
import { scratch, type Files } from '../../test/scratch.ts';
import { checkLayers } from './check.ts';

const LAYER_OF: Record<string, string> = {
  config: 'ground',
  'pinned-state': 'ground',
  git: 'platform',
  github: 'platform',
  registry: 'contract',
  delivery: 'rules',
  prompts: 'rules',
  engine: 'engine',
  'stage-a': 'plugin',
  'stage-b': 'plugin',
  cli: 'app',
  testing: 'support',
  'local-forge': 'support',
  demo: 'tool',
};

function manifest(name: string, dependencies: string[] = [], devDependencies: string[] = []): Files {
  const versions = (names: string[]) => Object.fromEntries(names.map((dependency) => [dependency, '*']));
  return {
    [`packages/${name}/package.json`]: JSON.stringify({
      name: `@org/${name}`,
      dependencies: versions(dependencies),
      devDependencies: versions(devDependencies),
      nx: { tags: [`layer:${LAYER_OF[name]}`] },
    }),
  };
}

/** A package that declares a module and imports it, so that only the layer rules can object. */
function importing(name: string, module: string): Files {
  return { ...manifest(name, [module]), [`packages/${name}/src/index.ts`]: `import '${module}';` };
}

function problemsWith(...changes: Files[]): string[] {
  const root = { name: 'root', workspaces: ['packages/*'], devDependencies: { vitest: '*', '@org/testing': '*' } };
  const packages = Object.keys(LAYER_OF).map((name) => manifest(name));
  return checkLayers(scratch(Object.assign({ 'package.json': JSON.stringify(root) }, ...packages, ...changes)));
}

describe('layers', () => {
  test.each([
    ['git', '@org/config'],
    ['github', '@org/git'],
    ['config', 'node:fs'],
    ['registry', '@org/github'],
    ['delivery', '@org/prompts'],
    ['delivery', '@org/registry'],
    ['prompts', 'node:crypto'],
    ['prompts', 'commonmark'],
    ['engine', '@org/delivery'],
    ['stage-a', '@org/registry'],
    ['stage-a', '@org/delivery'],
    ['stage-a', 'valibot'],
    ['cli', '@org/stage-a'],
    ['testing', '@org/local-forge'],
    ['cli', '@org/local-forge'],
    ['demo', '@org/testing'],
  ])('%s may import %s', (name, module) => {
    expect(problemsWith(importing(name, module))).toEqual([]);
  });

  const PLUGINS = 'the plugin layer may import only rules packages and @org/registry, valibot';
  const RULES = 'the rules layer may import only rules packages and @org/registry, valibot, commonmark, node:crypto';
  const SUPPORT = 'support packages are only for the app, tests and tools';
  const upward = (from: string, to: string) =>
    `imports never go upward, and the ${to} layer is above the ${from} layer`;

  test.each([
    ['config', '@org/pinned-state', 'the ground layer has no workspace dependencies'],
    ['pinned-state', '@org/git', 'the ground layer has no workspace dependencies'],
    ['git', '@org/registry', upward('platform', 'contract')],
    ['registry', '@org/delivery', upward('contract', 'rules')],
    ['engine', '@org/stage-a', upward('engine', 'plugin')],
    ['engine', '@org/cli', upward('engine', 'app')],
    ['cli', '@org/demo', upward('app', 'tool')],
    ['stage-a', '@org/stage-b', PLUGINS],
    ['stage-a', '@org/engine', PLUGINS],
    ['stage-a', '@org/github', PLUGINS],
    ['stage-a', '@octokit/core', PLUGINS],
    ['stage-a', 'node:crypto', PLUGINS],
    ['stage-a', 'fs', PLUGINS],
    ['delivery', '@org/engine', RULES],
    ['delivery', '@org/git', RULES],
    ['delivery', 'node:fs', RULES],
    ['engine', '@org/testing', SUPPORT],
    ['github', '@org/local-forge', SUPPORT],
  ])('%s may not import %s, even when it declares it', (name, module, reason) => {
    expect(problemsWith(importing(name, module))).toEqual([
      `packages/${name}/src/index.ts:1: cannot import "${module}": ${reason}.`,
    ]);
  });

  test('only layers that may do I/O may compute what they import', () => {
    const source = 'await import(`node:${name}`);';
    expect(problemsWith({ 'packages/stage-a/src/a.ts': source, 'packages/cli/src/a.ts': source })).toEqual([
      'packages/stage-a/src/a.ts:1: cannot import a computed name: the plugin layer must name what it imports.',
    ]);
  });

  test.each([[[]], [['layer:basement']], [['layer:ground', 'layer:app']]])('the tags %j are refused', (tags) => {
    expect(problemsWith({ 'packages/git/package.json': JSON.stringify({ name: '@org/git', nx: { tags } }) })).toEqual([
      expect.stringContaining('packages/git/package.json: "nx.tags" needs exactly one of layer:ground|platform|'),
    ]);
  });
});

describe('forms of import', () => {
  test.each([
    "import { a } from '@org/git';",
    "import type { A } from '@org/git';",
    "import {} from '@org/git';",
    "import a from '@org/git/src/deep.ts';",
    "import a = require('@org/git');",
    "export { a } from '@org/git';",
    "export type { A } from '@org/git';",
    "export * from '@org/git';",
    "export * as git from '@org/git';",
    "const load = () => import('@org/git');",
    'await import(`@org/git`);',
    "type A = import('@org/git').A;",
    "const a = require('@org/git');",
  ])('%s must be declared', (source) => {
    expect(problemsWith({ 'packages/engine/src/logs/a.ts': `// Première ligne\n${source}` })).toEqual([
      expect.stringMatching(
        /^packages\/engine\/src\/logs\/a.ts:2: .*: add @org\/git to "dependencies" in packages\/engine\/package.json\.$/,
      ),
    ]);
  });

  test('comments, strings and installed packages are not read as imports', () => {
    const files = {
      'packages/git/src/a.ts': `// import 'zx';\nconst text = "import 'zx'";`,
      'packages/git/node_modules/b/index.js': "import 'zx';",
    };
    expect(problemsWith(files)).toEqual([]);
  });

  test.each([
    ['packages/git/src/a.ts', '../../github/src/index.ts', '@org/git'],
    ['packages/git/src/a.test.ts', '../../config', '@org/git'],
    ['packages/git/src/a.ts', '../../../e2e/setup.ts', '@org/git'],
    ['packages/git/src/a.ts', '/opt/a.ts', '@org/git'],
    ['e2e/a.test.ts', '../packages/git/src/index.ts', 'root'],
    ['e2e/a.test.ts', '../../elsewhere.ts', 'root'],
  ])('%s may not reach %s by path', (path, specifier, owner) => {
    expect(problemsWith({ [path]: `import './b.ts'; import '../package.json'; import '${specifier}';` })).toEqual([
      `${path}:1: cannot import "${specifier}": the path leaves ${owner}; import other packages by name.`,
    ]);
  });

  test('a file that cannot be parsed stops the check', () => {
    expect(() => problemsWith({ 'packages/git/src/a.ts': 'import {' })).toThrow(
      'packages/git/src/a.ts cannot be parsed',
    );
  });
});

describe('tests', () => {
  const source = "import 'vitest'; import '@org/testing'; import '@org/engine'; import 'node:fs';";

  test.each(['src/a.test.ts', 'test/helper.ts'])('%s may use any layer that is a devDependency', (path) => {
    expect(problemsWith(manifest('stage-a', [], ['@org/engine']), { [`packages/stage-a/${path}`]: source })).toEqual(
      [],
    );
  });

  test.each([
    ['packages/stage-a/src/a.test.ts', 'packages/stage-a/package.json'],
    ['e2e/setup.ts', 'package.json'],
  ])('%s must still declare what it imports', (path, manifestPath) => {
    expect(problemsWith({ [path]: source })).toEqual([
      `${path}:1: cannot import "@org/engine": add @org/engine to "devDependencies" in ${manifestPath}.`,
    ]);
  });

  test('source may use neither devDependencies nor test code', () => {
    const files = { 'packages/git/src/a.ts': "import 'zx';\nimport 'vitest';\nimport '../test/helper.ts';" };
    expect(problemsWith(manifest('git', [], ['zx']), files)).toEqual([
      expect.stringContaining('add zx to "dependencies"'),
      expect.stringContaining('add vitest to "dependencies"'),
      expect.stringContaining('source may not import test code'),
    ]);
  });
});

describe('declared dependencies', () => {
  test('an unused one is reported', () => {
    expect(problemsWith(manifest('engine', ['@org/git'], ['@org/github']), importing('cli', '@org/git'))).toEqual([
      'packages/engine/package.json: nothing imports @org/git; remove it.',
      'packages/engine/package.json: nothing imports @org/github; remove it.',
    ]);
  });

  test('one that only tests use belongs in devDependencies', () => {
    const files = { 'packages/git/src/a.test.ts': "import '@org/testing';" };
    expect(problemsWith(manifest('git', ['@org/testing']), files)).toEqual([
      'packages/git/package.json: only tests import @org/testing; move it to "devDependencies".',
    ]);
  });

  test('source may import a development dependency only if it is inlined', () => {
    const declaring = (fields: object): Files => ({
      'packages/github/src/index.ts': "import '@org/git';",
      'packages/github/package.json': JSON.stringify({
        name: '@org/github',
        devDependencies: { '@org/git': '*' },
        nx: { tags: ['layer:platform'] },
        ...fields,
      }),
    });
    expect(problemsWith(declaring({ inlinedDependencies: ['@org/git'] }))).toEqual([]);
    expect(problemsWith(declaring({}))).toEqual([expect.stringContaining('add @org/git to "dependencies"')]);
  });

  test('a cycle within a layer is reported once', () => {
    expect(
      problemsWith(importing('cli', '@org/git'), importing('git', '@org/github'), importing('github', '@org/git')),
    ).toEqual(['Dependency cycle: @org/git -> @org/github -> @org/git.']);
  });

  test('a workspace with no packages does not pass', () => {
    expect(problemsWith({ 'package.json': '{ "name": "root" }' })).toEqual([
      'package.json: its "workspaces" match no package.',
    ]);
  });
});
