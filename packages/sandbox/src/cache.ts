import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '@org/processes';
import { write, type Mount } from './mounts.ts';

const VARIABLES = {
  XDG_CACHE_HOME: '.',
  npm_config_cache: 'npm',
  // Left to itself, pnpm would put its store in the worktree, as no hard link reaches there from the home folder.
  npm_config_store_dir: 'pnpm-store',
  pnpm_config_store_dir: 'pnpm-store',
  YARN_GLOBAL_FOLDER: 'yarn-berry',
  BUN_INSTALL_CACHE_DIR: 'bun',
  GOMODCACHE: 'go-modules',
  GRADLE_USER_HOME: 'gradle',
};

/** Sends package managers' downloads to `directory`. Those with no variable for it get a folder in the usual place. */
export function packageCache(
  directory: string,
  home: string,
  cargoHome: string,
): { readonly mounts: Mount[]; readonly env: Environment } {
  const standIns = Object.entries({
    general: join(home, '.cache'),
    'cargo-registry': join(cargoHome, 'registry'),
    'cargo-git': join(cargoHome, 'git'),
    maven: join(home, '.m2/repository'),
  });
  for (const [name] of standIns) mkdirSync(join(directory, name), { recursive: true, mode: 0o700 });
  const general = join(directory, 'general');
  return {
    // `directory` itself is not writable, so none of these can be swapped for a link.
    mounts: [write(general), ...standIns.map(([name, path]) => write(path, join(directory, name)))],
    env: Object.fromEntries(Object.entries(VARIABLES).map(([name, folder]) => [name, join(general, folder)])),
  };
}
