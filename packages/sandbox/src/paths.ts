import { lstatSync, readlinkSync, statSync, type Stats } from 'node:fs';
import { isAbsolute, join } from 'node:path';

const MAX_LINKS = 40;

export interface Route {
  /** The path with no symbolic link in it. It need not exist. */
  readonly real: string;
  /** The links on the way there, each with its target. */
  readonly links: ReadonlyMap<string, string>;
}

export function isWithin(path: string, directory: string): boolean {
  return path === directory || directory === '/' || path.startsWith(`${directory}/`);
}

/** A path that this user cannot reach counts as missing. */
export function statOf(path: string, stat: typeof statSync = statSync): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function routeTo(path: string): Route {
  const links = new Map<string, string>();
  const ahead = path.split('/');
  let real = '/';
  let followed = 0;
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const next = join(real, name);
    if (statOf(next, lstatSync)?.isSymbolicLink() && followed++ < MAX_LINKS) {
      const target = readlinkSync(next);
      links.set(next, target);
      ahead.unshift(...target.split('/'));
      if (isAbsolute(target)) real = '/';
    } else {
      real = next;
    }
  }
  return { real, links };
}
