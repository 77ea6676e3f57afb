import { join } from 'node:path';
import { build, type OutputFile } from 'esbuild';

export interface Program {
  /** The entry module, relative to the repository root. */
  readonly entry: string;
  /** The file name in `dist`, without its extension. */
  readonly name: string;
}

// Bundled CommonJS dependencies expect these names, which an ES module lacks.
const COMMONJS_NAMES = [
  "import { createRequire as __bundleCreateRequire } from 'node:module';",
  'const require = __bundleCreateRequire(import.meta.url);',
].join('\n');

/** Bundles one program in memory. Programs share no chunks, so the CLI never loads the demo's code. */
export async function bundle(root: string, program: Program): Promise<OutputFile[]> {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: { [program.name]: join(root, program.entry) },
    outdir: 'dist',
    // Beside the entry, so that `import.meta.url` points into the same directory from every chunk.
    chunkNames: 'chunk-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.20',
    // A native addon, which finds its prebuilt binary relative to its own files.
    external: ['fs-native-extensions'],
    banner: { js: COMMONJS_NAMES },
    define: { __filename: 'import.meta.filename', __dirname: 'import.meta.dirname' },
    write: false,
    logLevel: 'warning',
  });
  return outputFiles;
}
