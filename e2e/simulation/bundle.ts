import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import type { Sabotage } from './sabotage.ts';

const ROOT = join(import.meta.dirname, '../..');
const STAND_INS = join(import.meta.dirname, 'stand-ins/index.ts');

/** The modules that reach a socket or start a process. Git is not among them, since the engine is handed its clone. */
const REPLACED =
  /packages\/(github\/src\/http|agents\/src\/run|processes\/src\/(shell|reap)|local-forge\/src\/model\/bare-repository)\.ts$/;

/** Builds the worker from the product's own source, with its files in memory. */
export async function bundle(outfile: string, sabotage?: Sabotage): Promise<void> {
  const standIns: Plugin = {
    name: 'stand-ins',
    setup(builder) {
      builder.onResolve({ filter: /^(node:)?fs$/ }, () => ({ path: join(import.meta.dirname, 'stand-ins/fs.cjs') }));
      builder.onResolve({ filter: /^(fs-native-extensions|write-file-atomic|lockfile)$/ }, () => ({ path: STAND_INS }));
      builder.onLoad({ filter: REPLACED }, () => ({ contents: `export * from ${JSON.stringify(STAND_INS)};` }));
      if (!sabotage) return;
      builder.onLoad({ filter: new RegExp(`${sabotage.file}$`) }, async ({ path }) => {
        const source = await readFile(path, 'utf8');
        if (!source.includes(sabotage.replace)) throw new Error(`${sabotage.file} no longer has: ${sabotage.replace}`);
        return { contents: source.replace(sabotage.replace, sabotage.with), loader: 'ts' };
      });
    },
  };
  await build({
    absWorkingDir: ROOT,
    entryPoints: [join(import.meta.dirname, 'worker.ts')],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.20',
    external: ['@temporalio/*'],
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    define: { __filename: 'import.meta.filename', __dirname: 'import.meta.dirname' },
    plugins: [standIns],
    logLevel: 'silent',
  });
}
