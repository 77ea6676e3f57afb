import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Jiti } from 'jiti';
import { expandPath } from '../setting-kinds.ts';

const PLAINLY_A_PATH = /^[./~]/;
const MODULE_FILE = /\.[cm]?[jt]s$/;
const TYPESCRIPT_FILE = /\.[cm]?ts$/;

/** The file that an entry of the setting names. Throws, saying where it looked, if there is none. */
export async function findPlugin(entry: string, home: string): Promise<string> {
  if (PLAINLY_A_PATH.test(entry)) return fileAt(entry);

  // Packages come first, so that no file in the working directory can stand in for one.
  const cwd = process.cwd();
  const folders = [home, ...(isInClone(cwd) ? [] : [cwd]), import.meta.dirname];
  const jiti = await openJiti();
  for (const folder of folders) {
    const url = jiti.esmResolve(entry, { parentURL: pathToFileURL(join(folder, 'package.json')), try: true });
    if (url?.startsWith('file:')) return fileURLToPath(url);
  }
  if (MODULE_FILE.test(entry) && !entry.startsWith('@')) return fileAt(entry);
  const passedOver = isInClone(cwd) ? ' The working directory is not searched, since it is in a git clone.' : '';
  throw new Error(
    `no such package is installed in ${folders.slice(0, -1).join(', in ')} or beside orchestrator.${passedOver} A path starts with ./`,
  );
}

export async function importPlugin(file: string): Promise<{ readonly default?: unknown }> {
  const loading: Promise<unknown> = TYPESCRIPT_FILE.test(file)
    ? (await openJiti()).import(file)
    : import(pathToFileURL(file).href);
  return (await loading) as { default?: unknown };
}

function fileAt(entry: string): string {
  const path = expandPath(entry);
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new Error(`there is no file ${path}`);
  if (found.isDirectory()) throw new Error('it is a folder, and a path must name the module in it');
  return path;
}

/** What is checked out in a clone may be an agent's work, `node_modules` included. */
function isInClone(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && isInClone(dirname(folder)));
}

async function openJiti(): Promise<Jiti> {
  const { createJiti } = await import('jiti/static');
  // Its cache would be in the shared temporary folder, where others could plant code.
  return createJiti(import.meta.url, { fsCache: false, interopDefault: false });
}
