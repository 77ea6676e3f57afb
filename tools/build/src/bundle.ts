import { build, type BuildOptions } from 'esbuild';

export interface Program {
  /** The entry module, relative to the repository root. */
  readonly entry: string;
  /** The path in `dist`, without its extension. */
  readonly name: string;
  /**
   * An executable unless it says otherwise. `types` is a library with nothing to run. A page runs in the browser, and
   * its styles go in a file beside it.
   */
  readonly kind?: 'library' | 'types' | 'page' | 'workflow';
}

export interface BuiltFile {
  readonly path: string;
  readonly text: string;
}

// Bundled CommonJS dependencies expect these names, which an ES module lacks.
const COMMONJS_NAMES = [
  "import { createRequire as __bundleCreateRequire } from 'node:module';",
  'const require = __bundleCreateRequire(import.meta.url);',
].join('\n');

const FOR_NODE: BuildOptions = {
  // Beside the entry, so that `import.meta.url` points into the same directory from every chunk.
  chunkNames: 'chunk-[hash]',
  splitting: true,
  platform: 'node',
  target: 'node20.20',
  // Native addons find their binaries relative to their own files. Temporal is installed only where it is used.
  external: ['fs-native-extensions', '@temporalio/*'],
  banner: { js: COMMONJS_NAMES },
  define: { __filename: 'import.meta.filename', __dirname: 'import.meta.dirname' },
};

const FOR_BROWSER: BuildOptions = { platform: 'browser', target: 'es2022', minify: true };

/** Temporal's sandbox has nothing of Node's. Its SDK bundles this again, with itself, when a fleet's host starts. */
const FOR_TEMPORAL: BuildOptions = { platform: 'neutral', target: 'node20.20', external: ['@temporalio/*'] };

/** Bundles one program in memory. Programs share no chunks. */
export async function bundle(root: string, dist: string, { entry, name, kind }: Program): Promise<BuiltFile[]> {
  const { outputFiles } = await build({
    ...(kind === 'page' ? FOR_BROWSER : kind === 'workflow' ? FOR_TEMPORAL : FOR_NODE),
    absWorkingDir: root,
    entryPoints: { [name]: `./${entry}` },
    outdir: dist,
    bundle: true,
    format: 'esm',
    write: false,
    logLevel: 'warning',
  });
  return outputFiles;
}
