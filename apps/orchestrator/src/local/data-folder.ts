import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, isAbsolute, join } from 'node:path';
import { tryClaim } from '@org/scheduler';
import writeFileAtomic from 'write-file-atomic';
import type { UsersClone } from './users-clone.ts';

/** In the clone's git directory. It names the data folder, so the issues follow a clone that is moved. */
const NOTES = 'orchestrator-local';

/** Holds a folder for each clone. */
export function dataRoot(): string {
  const state = process.env['XDG_STATE_HOME'] ?? '';
  return join(isAbsolute(state) ? state : join(homedir(), '.local', 'state'), 'orchestrator', 'local');
}

export function nameOf(clone: UsersClone): string {
  return basename(clone.directory).replaceAll(/\W+/g, '-').slice(0, 40).replaceAll(/^-|-$/g, '') || 'project';
}

/** Finds or makes the clone's data folder, and holds both until this process ends. */
export function claimDataFolder(clone: UsersClone, root: string): string {
  const hold = (directory: string): void => {
    if (tryClaim(directory, 'local')) return;
    const fix = 'Use the link that it printed, or stop it first.';
    throw new Error(`Another orchestrator local is running on ${clone.directory}. ${fix}`);
  };
  hold(join(clone.gitDirectory, NOTES));

  const known = idIn(clone.gitDirectory);
  const id = known && !isCopy(clone, root, known) ? known : `${nameOf(clone)}-${randomBytes(4).toString('hex')}`;
  const folder = join(root, id);
  hold(folder);
  writeFileAtomic.sync(join(folder, 'clone-path'), `${clone.gitDirectory}\n`);
  if (id !== known) writeFileAtomic.sync(join(clone.gitDirectory, NOTES, 'id'), `${id}\n`);
  return folder;
}

/** Throws unless local mode has been started on this clone. */
export function dataFolderOf(clone: UsersClone): string {
  const id = idIn(clone.gitDirectory);
  if (id && !isCopy(clone, dataRoot(), id) && existsSync(join(dataRoot(), id, 'forge'))) return join(dataRoot(), id);
  throw new Error(`Local mode has no issues for ${clone.directory}. Start it with orchestrator local.`);
}

/** A copy of a clone starts afresh, and leaves the issues to the original. */
function isCopy(clone: UsersClone, root: string, id: string): boolean {
  const owner = lineIn(join(root, id, 'clone-path'));
  return owner !== undefined && owner !== clone.gitDirectory && lineIn(join(owner, NOTES, 'id')) === id;
}

function idIn(gitDirectory: string): string | undefined {
  const path = join(gitDirectory, NOTES, 'id');
  const id = lineIn(path);
  if (id === undefined || /^\w[\w-]*$/.test(id)) return id;
  throw new Error(`${path} is damaged. Put in it the name of this clone's folder under ${dataRoot()}.`);
}

function lineIn(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
}
