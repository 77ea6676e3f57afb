import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { parseFile } from '../syntax.ts';
import { importsOf } from './imports.ts';
import type { Package, Workspace } from './workspace.ts';

const CODE = /\.[cm]?[jt]sx?$/;
const TEST_CODE = /\.test\.tsx?$|\/(test|fixtures)\/|^apps\/[^/]+\/bench\//;

export type Target =
  | { readonly kind: 'computed' }
  | { readonly kind: 'file'; readonly path: string }
  | { readonly kind: 'builtin' | 'package'; readonly name: string };

/** One import, with where it stands and what it leads to. */
export interface Use {
  readonly owner: Package;
  readonly path: string;
  readonly line: number;
  readonly specifier: string | undefined;
  readonly inTest: boolean;
  readonly target: Target;
}

export function isTestCode(path: string): boolean {
  return TEST_CODE.test(path);
}

export function usesIn(root: string, files: readonly string[], workspace: Workspace): Use[] {
  return files
    .filter((path) => CODE.test(path))
    .flatMap((path) => {
      const owner = workspace.ownerOf(path);
      const inTest = owner === workspace.root || isTestCode(path);
      return importsOf(parseFile(root, path)).map((found) => ({
        ...found,
        owner,
        path,
        inTest,
        target: targetOf(path, found.specifier),
      }));
    });
}

function targetOf(importer: string, specifier: string | undefined): Target {
  if (specifier === undefined) return { kind: 'computed' };
  if (specifier.startsWith('/')) return { kind: 'file', path: specifier };
  if (specifier.startsWith('.')) return { kind: 'file', path: posix.join(posix.dirname(importer), specifier) };
  if (specifier.startsWith('node:')) return { kind: 'builtin', name: specifier };
  if (isBuiltin(specifier)) return { kind: 'builtin', name: `node:${specifier}` };
  return { kind: 'package', name: specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/') };
}
