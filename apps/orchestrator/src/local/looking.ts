// What `--local` shows the commands that only look. None of these takes a lock, so all work beside a running daemon.
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Settings } from '@org/config';
import type { Environment } from '../environment.ts';
import { dataFolderOf, dataRoot } from './data-folder.ts';
import { localEnvironment } from './environment.ts';
import { copyForge, openForge, type OpenForge } from './forge.ts';
import { UsersClone } from './users-clone.ts';

export type Look = (environment: Environment) => number | Promise<number>;

export async function onRecords(real: Environment, look: Look): Promise<number> {
  const folder = dataFolderOf(await UsersClone.at('.'));
  return look({ ...real, settings: new Settings({ LOG_DIR: join(folder, 'logs') }), startedBy: 'local' });
}

/** The daemon's own worktrees and saved runs, with a copy of its forge, whose store allows only one user. */
export function onCopyOfIssues(real: Environment, look: Look): Promise<number> {
  return onScratchForge(real, look, (scratch, clone) => copyForge(dataFolderOf(clone), scratch));
}

/** A first start on the branch that is checked out. */
export function onScratchCopy(real: Environment, look: Look): Promise<number> {
  return onScratchForge(real, look, openForge);
}

async function onScratchForge(
  real: Environment,
  look: Look,
  open: (scratch: string, clone: UsersClone) => Promise<OpenForge>,
): Promise<number> {
  const clone = await UsersClone.at('.');
  await mkdir(dataRoot(), { recursive: true });
  const scratch = await mkdtemp(join(dataRoot(), '.scratch-'));
  let opened: OpenForge | undefined;
  try {
    opened = await open(scratch, clone);
    return await look(await localEnvironment(real, clone, opened));
  } finally {
    await opened?.forge.close();
    await rm(scratch, { recursive: true, force: true });
  }
}
