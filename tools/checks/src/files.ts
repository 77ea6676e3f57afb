import { readdirSync } from 'node:fs';
import { join, posix } from 'node:path';

const GENERATED = new Set(['node_modules', 'dist', 'logs']);

/** The repository's own files, as sorted paths from its root. */
export function listFiles(root: string, directory = ''): string[] {
  return readdirSync(join(root, directory), { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && !isGenerated(directory, name))
    .flatMap((entry) => {
      const path = posix.join(directory, entry.name);
      return entry.isDirectory() ? listFiles(root, path) : [path];
    })
    .sort();
}

function isGenerated(directory: string, name: string): boolean {
  // Inside `src`, a folder called `logs` or `dist` holds code like any other.
  return GENERATED.has(name) && !directory.split('/').includes('src');
}
