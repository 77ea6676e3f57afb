import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Daemon, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { cli, worldWith } from './setup.ts';

const GLOBAL = 'global/lib/node_modules';
const SETTINGS = 'home/.config/orchestrator';

function save(world: World, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(world.path(path)), { recursive: true });
    writeFileSync(world.path(path), text);
  }
}

/** A factory whose plugin shows that it was loaded, by a label. */
const labelling = (name: string) =>
  `() => ({ name: '${name}', labels: [{ name: 'from:${name}', color: 'ffffff', description: '' }] })`;

const installed = (folder: string, name: string, mark = name) => ({
  [`${folder}/${name}/package.json`]: JSON.stringify({ name, type: 'module', exports: { import: './main.js' } }),
  [`${folder}/${name}/main.js`]: `export default ${labelling(mark)}`,
});

/** Lays the built product out as `npm install -g` does, and gives a way to run it. */
function installGlobally(world: World) {
  const root = world.path(`${GLOBAL}/orchestrator`);
  cpSync(dirname(cli), join(root, 'dist'), { recursive: true });
  save(world, { [`${GLOBAL}/orchestrator/package.json`]: '{ "type": "module" }' });
  symlinkSync(join(dirname(cli), '../node_modules'), join(root, 'node_modules'));
  return (cwd: string, plugins: string) => {
    const env = { ...world.settings, ORCHESTRATOR_PLUGINS: plugins, REPOS: `acme/app|${world.clone}|main` };
    const daemon = new Daemon(join(root, 'dist/orchestrator.js'), ['serve', '--once'], { cwd, env });
    world.daemons.push(daemon);
    return daemon.exited;
  };
}

const loaded = (world: World) => world.repo.labels.flatMap(({ name }) => /^from:(.*)/.exec(name)?.[1] ?? []);

test('PLUG-1 a global install loads paths and packages, but no package from a clone', async () => {
  const world = await worldWith();
  const serve = installGlobally(world);
  save(world, {
    'home/typed/plugin.ts': `\ufeffimport type { PluginFactory } from 'orchestrator/plugin';\r
      import { factory } from './factory.ts';\r\nexport default factory satisfies PluginFactory;`,
    'home/typed/factory.ts': `enum Unused { A }\nexport const factory: () => object = ${labelling('typescript')};`,
    'acme-app/tools/bare.mjs': `export default async ({ family, delivery, prompts, parsedBy, recognise, v }) =>
      [family, delivery, prompts, parsedBy, recognise, v].every(Boolean) && (${labelling('relative')})()`,
    'compiled.cjs': `setInterval(() => { throw new Error('from a timer') }, 20);
      exports.__esModule = true; exports.default = ${labelling('commonjs')}`,
    ...installed(`${SETTINGS}/node_modules`, '@acme/configured', 'settings'),
    ...installed(GLOBAL, 'beside'),
    ...installed('acme-app/node_modules', 'beside', 'planted'),
    ...installed('acme-app/node_modules', 'only-here', 'planted'),
    'acme-app/only-here': `export default ${labelling('planted')}`,
    ...installed('plain/node_modules', 'only-here', 'working-directory'),
  });

  const all = '~/typed/plugin.ts, tools/bare.mjs, ../compiled.cjs, @acme/configured, beside, ./tools/bare.mjs';
  const first = await serve(world.clone, all);
  expect(first.code, first.stderr).toBe(0);
  expect(first.stderr).toContain('The plugin ../compiled.cjs failed: from a timer');
  expect(loaded(world).toSorted()).toEqual(['beside', 'commonjs', 'relative', 'settings', 'typescript']);

  expect(await serve(world.path('acme-app/tools'), 'only-here')).toMatchObject({ code: 1 });
  expect((await serve(world.clone, 'only-here')).stderr).toMatch(/only-here cannot be loaded: no such package.*clone/);
  await serve(world.path('plain'), 'only-here');
  expect(loaded(world).slice(5)).toEqual(['working-directory']);
});

test('PLUG-2 every plugin that cannot be used stops the start, with its name and the cause', async () => {
  const world = await worldWith({ settings: { PLUGIN_TIMEOUT: '1' } });
  const giving = (fields: string) => `export default () => ({ name: 'x', ${fields} })`;
  const cases = {
    'throws.mjs': [`export default () => { throw new Error('no licence key') }`, 'its factory failed: no licence key'],
    'waits.mjs': ['export default () => new Promise(() => {})', 'its factory failed: It gave no answer within 1 s'],
    'loops.mjs': ['export default () => { for (;;); }', 'Script execution timed out after 1000ms'],
    'stuck.mjs': ['await new Promise(() => {})', 'its module failed: It gave no answer within 1 s'],
    'torn.ts': ['export default (\n\n}', 'torn.ts:3'],
    'object.mjs': [`export default { name: 'x' }`, 'its default export is not a function'],
    'braces.mjs': [`export default () => { name: 'x' }`, "its factory's result must be an object"],
    'misspelt.mjs': [
      giving(`stage: [], webhooks: []`),
      'stage is not a field (did you mean stages?); webhooks is not a field (there are name, stages,',
    ],
    'deep.mjs': [
      giving(`stages: [{ name: 'a', traits: { needPull: true } }]`),
      'stages[0].decide is missing; stages[0].traits.needPull is not a field (did you mean needsPull?)',
    ],
    'park.mjs': [giving(`parks: { p: { endsOn: ['replay'] } }`), 'parks.p.endsOn[0] must be one of reply, continue'],
    'state.mjs': [giving(`state: { seen: 'text' }, sinks: () => {}`), 'state.seen must be a schema'],
    'colour.mjs': [giving(`stages: [{ name: 'a', color: '#fff', decide() {} }]`), 'stages[0].color must be six'],
  };
  save(world, Object.fromEntries(Object.entries(cases).map(([name, [source]]) => [name, source!])));
  const expected = [
    ['absent', 'no such package is installed in'],
    ...Object.entries(cases).map(([name, [, cause]]) => [world.path(name), cause!]),
    ['./absent.ts', `there is no file ${world.clone}/absent.ts`],
    [world.path('home'), 'it is a folder'],
  ];

  const settings = { ORCHESTRATOR_PLUGINS: expected.map(([entry]) => entry).join() };
  const { code, stderr } = await world.start(['serve', '--once'], settings).exited;
  for (const [entry, cause] of expected) {
    expect(stderr.split('\n').find((line) => line.startsWith(`- The plugin ${entry} cannot`))).toContain(cause);
  }
  expect([code, world.forge.requests]).toEqual([1, []]);
});
