import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { read, write, type Mount } from './mounts.ts';
import { routeTo, statOf } from './paths.ts';

/** Where an agent CLI keeps its files. A relative path starts at the home folder. */
export interface AgentFiles {
  /** The CLI's own folder. Each repository gets a lasting one in its place, so the operator's sessions stay unseen. */
  readonly folder: string;
  /** Files directly in that folder that hold the login. They are the operator's, and writable so that it can be renewed. */
  readonly login: readonly string[];
  /** Settings, hooks and instructions directly in that folder: the operator's, read-only. A folder's name ends in `/`. */
  readonly settings: readonly string[];
  /** Further paths to read, outside that folder. */
  readonly reads?: readonly string[];
}

/** `store` is a folder for this CLI and one repository. */
export function agentMounts({ folder, login, settings, reads = [] }: AgentFiles, home: string, store: string): Mount[] {
  const own = join(store, 'own');
  const blanks = join(store, 'blanks');
  for (const directory of [own, blanks]) mkdirSync(directory, { recursive: true, mode: 0o700 });
  // A link that an earlier run left must not decide where a mount lands.
  for (const name of [...login, ...settings]) {
    if (statOf(resolve(own, name), lstatSync)?.isSymbolicLink()) rmSync(resolve(own, name), { force: true });
  }
  const at = (name: string): string => resolve(home, folder, name);
  // The empty mount point of a login that the operator has since removed would be read as a broken one.
  for (const name of login) {
    if (!statOf(at(name)) && statOf(join(own, name))?.size === 0) rmSync(join(own, name), { force: true });
  }
  const inside = (name: string): string => resolve(routeTo(at('.')).real, name);
  return [
    write(at('.'), own),
    ...login.map((name) => ({ ...write(inside(name), at(name)), exact: true })),
    ...settings.map((name) => ({
      ...read(inside(name), statOf(at(name)) ? at(name) : blank(blanks, name)),
      exact: true,
    })),
    ...reads.map((path) => read(resolve(home, path))),
  ];
}

/** Takes the place of a setting that the operator does not have, so that no run can leave one for the next. */
function blank(directory: string, name: string): string {
  const path = resolve(directory, name);
  if (name.endsWith('/')) mkdirSync(path, { recursive: true });
  else if (!statOf(path)) writeFileSync(path, name.endsWith('.json') ? '{}' : '');
  return path;
}
