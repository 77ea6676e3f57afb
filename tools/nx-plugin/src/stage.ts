import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { builtInPlugins } from '@org/cli';
import { Registry, wait, type Stage } from '@org/registry';
import type { GeneratorCallback, Tree } from 'nx/src/devkit-exports';
import { $ } from 'zx';

const TEMPLATES = join(import.meta.dirname, '../templates');

/** Writes `plugins/<name>`: a plugin with one stage that works as it is, and its test. */
export function generateStage(tree: Tree, options: { name: string; after: string }): GeneratorCallback {
  const name = options.name.replaceAll('-', '_');
  const plugin = name.replaceAll('_', '-');
  const insert = { after: options.after, before: new Registry(builtInPlugins).stage(options.after).next ?? '' };
  const stage: Stage = { name, insert, parks: { [`${name}_objects`]: { endsOn: [] } }, decide: () => wait('') };
  const [problem] = new Registry([...builtInPlugins, { name: plugin, stages: [stage] }]).problems;
  if (problem) throw new Error(`${problem.what} ${problem.fix}`);
  const folder = `plugins/${plugin}`;
  if (tree.exists(folder)) throw new Error(`${folder} exists already. Choose another name, or remove it.`);

  const values: Record<string, string> = { name, plugin, ...insert };
  for (const file of ['plugin.ts', 'plugin.test.ts']) {
    const template = readFileSync(join(TEMPLATES, `${file}.template`), 'utf8');
    tree.write(
      `${folder}/${file}`,
      template.replaceAll(/__([a-z]+)__/g, (_, key: string) => values[key] ?? ''),
    );
  }
  return async () => {
    // Where lines break depends on the name's length.
    await $({ cwd: tree.root, preferLocal: true, quiet: true })`oxfmt ${folder}`;
    console.info(
      `\nTest it:  npm test -- ${folder}/\nLoad it:  ORCHESTRATOR_PLUGINS=${join(tree.root, folder, 'plugin.ts')}`,
    );
  };
}
