import { readdirSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import type { Environment } from '@org/processes';
import { isWithin, routeTo, statOf } from './paths.ts';
import { SYSTEM_FOLDERS } from './system.ts';

/** What installations and version managers keep beside `bin`. Anything else there, a login for one, stays unseen. */
const PARTS = [
  'bin',
  'lib',
  'lib64',
  'libexec',
  'include',
  'share',
  // pyenv, rbenv, asdf, mise, volta and pnpm
  'shims',
  'versions',
  'version',
  'plugins',
  'pyenv.d',
  'rbenv.d',
  'installs',
  'tools',
  'global',
  '.tools',
  // Virtual environments, conda and JDKs
  'pyvenv.cfg',
  'conda-meta',
  'ssl',
  'conf',
  'release',
  'jmods',
];

const CREDENTIALS = ['.npmrc', '.netrc', '.pypirc', '.git-credentials', '.ssh', '.gnupg', '.aws', '.config/gh'];

/** Works out which of the host's files the programs on PATH need. */
export class Toolchains {
  readonly #home: string;

  constructor(
    private readonly env: Environment,
    home: string,
    /** Folders in which nothing counts as a toolchain. */
    private readonly offLimits: readonly string[],
  ) {
    this.#home = routeTo(home).real;
  }

  get cargoHome(): string {
    return this.env['CARGO_HOME'] ?? join(this.#home, '.cargo');
  }

  /** The folders on PATH. */
  folders(): string[] {
    const entries = (this.env['PATH'] ?? '').split(delimiter);
    return entries.filter((entry) => isAbsolute(entry) && this.#isAllowed(entry));
  }

  /** Those folders, and the installations that they and the links in them belong to. */
  all(): string[] {
    const folders = this.folders();
    const own = folders.map((folder) => routeTo(folder).real).filter((real) => !/^(\/usr)?\/s?bin$/.test(real));
    const linked = own.flatMap(linkedPrograms).filter((program) => this.#isAllowed(program));
    const hasRustup = folders.some((folder) => statOf(join(folder, 'rustup')));
    const paths = [
      ...folders,
      ...own.flatMap((folder) => this.#around(folder)),
      ...linked.flatMap((program) => this.of(program)),
      ...(hasRustup ? [this.env['RUSTUP_HOME'] ?? join(this.#home, '.rustup')] : []),
      join(this.#home, '.tool-versions'),
    ];
    return [...new Set(paths)].filter((path) => statOf(path) && this.#isAllowed(path));
  }

  /** One program and its installation. */
  of(program: string): string[] {
    return [program, ...this.#around(dirname(routeTo(program).real))];
  }

  credentials(): string[] {
    return [
      ...CREDENTIALS.map((name) => join(this.#home, name)),
      ...['credentials', 'credentials.toml'].map((name) => join(this.cargoHome, name)),
    ];
  }

  #around(folder: string): string[] {
    if (SYSTEM_FOLDERS.some((system) => isWithin(folder, system)) && !isWithin(folder, this.#home)) return [];
    const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
    if (packages) return [packages];
    const prefix = dirname(folder);
    if (!/^(s?bin|shims)$/.test(basename(folder)) || this.#isShared(prefix)) return [];
    // Its `share` holds every application's data, keyrings included.
    if (prefix === join(this.#home, '.local')) return [join(prefix, 'lib')];
    const isGo = statOf(join(prefix, 'pkg/tool'));
    return isGo ? [prefix] : PARTS.map((part) => join(prefix, part));
  }

  #isShared(real: string): boolean {
    return isWithin(this.#home, real) || ['/tmp', '/var', '/var/tmp', this.env['TMPDIR']].includes(real);
  }

  #isAllowed(path: string): boolean {
    const { real } = routeTo(path);
    const isOffLimits = this.offLimits.some((folder) => isWithin(real, folder) && !this.#isShared(folder));
    return !isOffLimits && !this.#isShared(real);
  }
}

function linkedPrograms(folder: string): string[] {
  try {
    const links = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
    return links.map(({ name }) => join(folder, name)).filter(isProgram);
  } catch {
    // PATH may name folders that are missing, or closed to this user.
    return [];
  }
}

function isProgram(path: string): boolean {
  const stats = statOf(path);
  return !!stats?.isFile() && (stats.mode & 0o111) !== 0;
}
