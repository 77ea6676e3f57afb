import { basename, join } from 'node:path';
import type { Worktree } from '@org/git-worktrees';
import { HostFiles } from '../host-files.ts';
import type { Repository } from '../repository.ts';

interface Notes {
  /** The state's `work_host` when a job last ran here. */
  readonly host?: string;
  /** What the set-up commands last ran for. */
  readonly setUpFor?: string;
  /** The remote head that the checkout was last level with. Nothing up to it is work of ours waiting to be pushed. */
  readonly builtOn?: string;
  /** Set while we are changing the checkout's files. */
  readonly mendThrough?: readonly string[];
  /** The ignored paths that our hooks, commands and agents made. Any other is somebody's own. */
  readonly built?: readonly string[];
}

/** What this host knows of one worktree. It is kept where nothing that runs in the worktree can reach it. */
export class WorktreeNotes {
  readonly #files: HostFiles;
  readonly #name: string;

  constructor({ hostDirectory }: Repository, { directory }: Worktree) {
    this.#files = new HostFiles(join(hostDirectory, 'worktrees'));
    this.#name = basename(directory);
  }

  read(): Notes {
    return this.#files.read(this.#name) ?? {};
  }

  add(notes: Notes): void {
    this.#files.write(this.#name, { ...this.read(), ...notes });
  }

  noteBuilt(before: readonly string[], after: readonly string[]): void {
    const { built = [] } = this.read();
    const known = new Set([...before, ...built]);
    const fresh = after.filter((path) => !known.has(path));
    if (fresh.length > 0) this.add({ built: [...built, ...fresh] });
  }

  forget(): void {
    this.#files.remove(this.#name);
  }
}
