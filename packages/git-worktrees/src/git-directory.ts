import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { GitError, type Git } from '@org/git';
import { empty, read, write, type Mount } from '@org/sandbox';
import { shareableConfig } from './shareable-config.ts';

const SHARED = ['HEAD', 'packed-refs', 'refs/heads', 'refs/remotes', 'refs/tags', 'info', 'hooks', 'shallow'];

/** Git's own folder for a worktree. The `.git` file that names it is read-only in the sandbox. */
export function recordOf(worktree: string): string {
  const named = /^gitdir: (.+)/.exec(readFileSync(join(worktree, '.git'), 'utf8'))?.[1];
  const record = named && resolve(realpathSync(worktree), named);
  if (!record || !existsSync(record)) throw new GitError(`${worktree}/.git names no git directory.`);
  return realpathSync(record);
}

/** Our folder in a worktree's record. The sandbox covers it, so nothing confined can write there. */
export function notesOf(worktree: string): string {
  const notes = join(recordOf(worktree), 'confinement');
  mkdirSync(notes, { recursive: true });
  return notes;
}

export function commonDirectoryOf(git: Git): Promise<string> {
  return git.text(['rev-parse', '--path-format=absolute', '--git-common-dir']);
}

/** A clone's git directory, as the sandbox shows it to one worktree. */
export class GitDirectory {
  #path?: string;
  #config?: { readonly version: number; readonly text: string };

  constructor(private readonly git: Git) {}

  async path(): Promise<string> {
    if (this.#path) return this.#path;
    // Packing moves refs from under a running sandbox. A clone whose configuration is locked does without this.
    await this.git.attempt(['config', 'gc.packRefs', 'false']);
    return (this.#path = realpathSync(await commonDirectoryOf(this.git)));
  }

  /** The worktree, and what a commit needs, bar the branch. */
  async mountsFor(worktree: string): Promise<Mount[]> {
    const common = await this.path();
    const record = recordOf(worktree);
    if (dirname(record) !== join(common, 'worktrees')) {
      throw new GitError(`${worktree} is not a worktree of ${this.git.directory}.`);
    }
    const notes = notesOf(worktree);
    const objects = join(common, 'objects');
    // What is missing cannot be made read-only.
    for (const name of ['info', 'pack']) mkdirSync(join(objects, name), { recursive: true });
    if (!existsSync(join(record, 'config.worktree')))
      writeFileSync(join(record, 'config.worktree'), '', { flag: 'wx' });
    return [
      write(worktree),
      read(join(worktree, '.git')),
      // Git takes locks here, so it cannot be read-only; and nothing that is left here may reach the clone.
      empty(common),
      ...SHARED.map((name) => read(join(common, name))),
      read(join(common, 'config'), await this.#configIn(notes, common)),
      ...[objects, join(common, 'lfs'), record].map((path) => write(path)),
      ...[join(objects, 'info'), join(objects, 'pack'), ...alternatesOf(objects)].map((path) => read(path)),
      ...['commondir', 'gitdir', 'config.worktree'].map((name) => read(join(record, name))),
      empty(notes),
    ];
  }

  async #configIn(notes: string, common: string): Promise<string> {
    const version = statSync(join(common, 'config')).ctimeMs;
    if (this.#config?.version !== version) this.#config = { version, text: await shareableConfig(this.git) };
    const path = join(notes, 'config');
    if (!existsSync(path) || readFileSync(path, 'utf8') !== this.#config.text) {
      writeFileSync(`${path}.new`, this.#config.text);
      renameSync(`${path}.new`, path);
    }
    return path;
  }
}

function alternatesOf(objects: string): string[] {
  const list = join(objects, 'info/alternates');
  const lines = existsSync(list) ? readFileSync(list, 'utf8').split('\n') : [];
  return lines.filter((line) => /^[^#]/.test(line)).map((line) => resolve(objects, line));
}
