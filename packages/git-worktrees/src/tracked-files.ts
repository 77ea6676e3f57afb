import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Git } from '@org/git';
import pLimit from 'p-limit';
import { commonDirectoryOf } from './git-directory.ts';

/** Several repositories' runs may ask for one copy, and git locks its index. */
const inTurn = pLimit(1);

/** A folder with the files of a clone's HEAD and nothing else. Only what has changed since the last call is written. */
export function trackedFilesOf(clone: string): Promise<string> {
  return inTurn(async () => {
    const git = new Git(clone);
    const root = join(await commonDirectoryOf(git), 'tracked-files');
    const files = join(root, 'files');
    await mkdir(files, { recursive: true });
    const env = { GIT_INDEX_FILE: join(root, 'index'), GIT_WORK_TREE: files };
    await git.text(['read-tree', '--reset', '-u', '--no-sparse-checkout', '--no-recurse-submodules', 'HEAD'], { env });
    return files;
  });
}
