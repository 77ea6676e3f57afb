import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { refOf } from '@org/git';
import { write, type Mount } from '@org/sandbox';
import type { Clone } from './clone.ts';
import { notesOf } from './git-directory.ts';

const OBJECT_ID = /^[\da-f]{40,64}$/;

/**
 * To move a ref git must write to the ref's folder, which other branches share. So the sandbox gets a folder of its own
 * there, and only this branch's tip is copied back. It is on disk, so a commit outlasts a crash of ours.
 */
export class LentBranch {
  readonly #ref: string;

  constructor(
    private readonly clone: Clone,
    private readonly worktree: string,
    branch: string,
  ) {
    this.#ref = refOf(branch);
  }

  async during<T>(use: (mount: Mount) => Promise<T>): Promise<T> {
    await this.collect();
    const { root, copy, lentAt } = this.#paths();
    const folder = dirname(join(await this.clone.gitDirectory.path(), this.#ref));
    const tip = await this.clone.history.resolve(this.#ref);
    rmSync(root, { recursive: true, force: true });
    for (const directory of [folder, dirname(copy)]) mkdirSync(directory, { recursive: true });
    if (tip) for (const path of [copy, lentAt]) writeFileSync(path, `${tip}\n`);
    try {
      return await use(write(folder, dirname(copy)));
    } finally {
      await this.collect();
      rmSync(root, { recursive: true, force: true });
    }
  }

  /** Moves the real branch to where the sandbox left its copy, unless somebody else has moved it since. */
  async collect(): Promise<void> {
    const { copy, lentAt } = this.#paths();
    const [from, to] = [objectIdIn(lentAt), objectIdIn(copy)];
    if (!from || !to || from === to) return;
    const { git, history } = this.clone;
    const [tip, commit] = await Promise.all([history.resolve(this.#ref), history.resolve(to)]);
    if (tip === from && commit === to) await git.text(['update-ref', '--no-deref', this.#ref, to, from]);
    writeFileSync(lentAt, to);
  }

  #paths(): { root: string; copy: string; lentAt: string } {
    const root = join(notesOf(this.worktree), 'branch');
    return { root, copy: join(root, 'refs', basename(this.#ref)), lentAt: join(root, 'lent-at') };
  }
}

function objectIdIn(path: string): string | undefined {
  const stats = existsSync(path) ? lstatSync(path) : undefined;
  const text = stats?.isFile() && stats.size < 100 ? readFileSync(path, 'utf8').trim() : '';
  return OBJECT_ID.test(text) ? text : undefined;
}
