import { execFile } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'rolldown';
import { dts } from 'rolldown-plugin-dts';
import type { BuiltFile, Program } from './bundle.ts';

/** One `.d.ts` for each library, which imports nothing but Node's own modules. */
export async function declarationsOf(root: string, dist: string, programs: readonly Program[]): Promise<BuiltFile[]> {
  const libraries = programs.filter(({ kind }) => kind === 'library' || kind === 'types');
  // Inside the repository, so that what the declarations import is found in its node_modules.
  await mkdir(join(root, '.nx'), { recursive: true });
  const emitted = await mkdtemp(join(root, '.nx/declarations-'));
  try {
    const flags = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--noCheck', '--rootDir', '.'];
    await promisify(execFile)(join(root, 'node_modules/.bin/tsc'), [...flags, '--outDir', emitted], { cwd: root });
    return await Promise.all(
      libraries.map(async (library) => ({
        path: join(dist, `${library.name}.d.ts`),
        text: await rollUp(root, emitted, library),
      })),
    );
  } finally {
    await rm(emitted, { recursive: true, force: true });
  }
}

async function rollUp(root: string, emitted: string, { entry, name, kind }: Program): Promise<string> {
  const sourceOf = (id: string): string => join(realpathSync(join(root, 'node_modules', id)), 'src/index.ts');
  const declarationOf = (source: string): string => join(emitted, relative(root, source)).replace(/\.ts$/, '.d.ts');
  const { output } = await build({
    cwd: root,
    input: declarationOf(join(root, entry)),
    external: /^node:/,
    plugins: [
      {
        name: 'workspace',
        resolveId: { order: 'pre', filter: { id: /^@org\// }, handler: (id) => declarationOf(sourceOf(id)) },
      },
      dts({ dtsInput: true, tsconfig: false }),
    ],
    experimental: { attachDebugInfo: 'none' },
    checks: { bundlerTimings: false },
    write: false,
  });
  // Packages add their facts to the registry's types, which are now in this very file.
  const text = output[0].code.replaceAll(/(?<=^declare module )['"]@org\/[\w-]+['"]/gm, `'./${basename(name)}.js'`);
  return kind === 'types' ? withoutValues(text) : text;
}

/** The plugin writes `export type *` as a plain export, which would promise values that are not there. */
function withoutValues(text: string): string {
  return text.replace(/^export \{(.*)\};$/m, (_, names: string) => `export type {${names.replaceAll(' type ', ' ')}};`);
}
