import { readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isWithin, routeTo, statOf } from './paths.ts';

/** What the sandbox has at a path. The deepest mount wins, and of two at one path the later. */
export interface Mount {
  /** `empty` is a scratch folder that ends with the command. `hide` covers what another mount would show. */
  readonly kind: 'read' | 'write' | 'empty' | 'hide';
  readonly path: string;
  /** What stands in for the host's own file at `path`. */
  readonly source?: string;
  /** Whether `path` is taken as it is, even if the host has a link there. */
  readonly exact?: boolean;
}

export function read(path: string, source?: string): Mount {
  return { kind: 'read', path, source };
}

export function write(path: string, source?: string): Mount {
  return { kind: 'write', path, source };
}

export function empty(path: string): Mount {
  return { kind: 'empty', path };
}

export function hide(path: string): Mount {
  return { kind: 'hide', path };
}

/** Everything is mounted at its real path and links are rebuilt, so no second name leads round a `hide`. */
export function mountArguments(mounts: readonly Mount[]): string[] {
  const links = new Map<string, string>();
  const wanted = new Map<string, Mount>();
  for (const mount of mounts) {
    if (mount.kind !== 'empty' && !statOf(mount.source ?? mount.path)) continue;
    const route = mount.exact ? { real: mount.path, links: [] } : routeTo(mount.path);
    wanted.set(route.real, { ...mount, path: route.real });
    if (mount.kind !== 'hide') for (const [link, target] of route.links) links.set(link, target);
  }

  const placed = new Map<string, Mount>();
  const all = [...wanted.values()];
  for (const mount of all.flatMap((one) => withRoomFor(all, one)).toSorted((a, b) => a.path.length - b.path.length)) {
    if (isNeeded(mount, enclosing(placed, mount.path))) placed.set(mount.path, mount);
  }
  const missingLinks = [...links].filter(([link]) => !isBind(enclosing(placed, link)));
  return [
    ...[...placed.values()].flatMap(argumentsOf),
    ...missingLinks.flatMap(([link, target]) => ['--symlink', target, link]),
  ];
}

/** No mount point can be made in a read-only stand-in, so one with mounts below it goes in entry by entry. */
function withRoomFor(all: readonly Mount[], mount: Mount): Mount[] {
  const { kind, path, source } = mount;
  if (kind !== 'read' || !source) return [mount];
  if (!all.some((other) => other !== mount && other.kind !== 'hide' && isWithin(other.path, path))) return [mount];
  const entries = readdirSync(source, { withFileTypes: true })
    .filter((entry) => !entry.isSymbolicLink() && !all.some((other) => other.path === join(path, entry.name)))
    .flatMap(({ name }) => withRoomFor(all, read(join(path, name), join(source, name))));
  return [empty(path), ...entries];
}

function enclosing(placed: ReadonlyMap<string, Mount>, path: string): Mount | undefined {
  const parent = dirname(path);
  return parent === path ? undefined : (placed.get(parent) ?? enclosing(placed, parent));
}

function isBind(mount: Mount | undefined): mount is Mount {
  return mount?.kind === 'read' || mount?.kind === 'write';
}

function isNeeded({ kind, path, source }: Mount, outer: Mount | undefined): boolean {
  if (!isBind(outer)) return kind !== 'hide';
  if (kind === 'hide') return !outer.source;
  if (kind === outer.kind && !source && !outer.source) return false;
  return outer.kind === 'write' || !!statOf(join(outer.source ?? outer.path, relative(outer.path, path)));
}

function argumentsOf({ kind, path, source = path }: Mount): string[] {
  if (kind === 'read') return ['--ro-bind', source, path];
  if (kind === 'write') return ['--bind', source, path];
  return kind === 'empty' || statOf(path)?.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}
