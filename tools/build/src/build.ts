import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { bundle, type Program } from './bundle.ts';

const SHEBANG = '#!/usr/bin/env node\n';

export interface BuildOptions {
  /** Also delete what earlier builds left. A program still running from `dist` may yet load those chunks. */
  readonly clean: boolean;
  /** Also write the libraries' declarations, which takes several times as long as the rest. */
  readonly types?: boolean;
  /** Where the files go, in place of `<root>/dist`. */
  readonly dist?: string;
}

/** Builds the programs into `<root>/dist`. Whoever starts one meanwhile gets the old build or the new, whole. */
export async function build(root: string, programs: readonly Program[], options: BuildOptions): Promise<void> {
  const { dist = join(root, 'dist') } = options;
  const files = (await Promise.all(programs.map((program) => bundle(root, dist, program)))).flat();
  if (options.types) files.push(...(await (await import('./declarations.ts')).declarationsOf(root, dist, programs)));
  const entries = new Map(programs.map((program) => [join(dist, `${program.name}.js`), program]));

  // Chunks first: an entry must never name a chunk that is not there yet.
  for (const chunk of files.filter(({ path }) => !entries.has(path))) {
    await replace(chunk.path, chunk.text, 0o644);
  }
  for (const { path, text } of files.filter((file) => entries.has(file.path))) {
    if (entries.get(path)?.kind) await replace(path, text, 0o644);
    else await replace(path, text.startsWith('#!') ? text : SHEBANG + text, 0o755);
  }
  if (options.clean) await removeAllBut(dist, new Set(files.map(({ path }) => path)));
}

async function replace(path: string, text: string, mode: number): Promise<void> {
  const draft = `${path}.${randomUUID()}.tmp`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, text, { mode });
  await rename(draft, path);
}

async function removeAllBut(directory: string, kept: ReadonlySet<string>): Promise<void> {
  const stale = (await readdir(directory, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => !kept.has(path));
  await Promise.all(stale.map((path) => rm(path, { force: true })));
}
