import { LRUCache } from 'lru-cache';
import { Commits, type Identity } from './commits.ts';
import type { Git } from './git.ts';
import { addedLines, fingerprint } from './measure.ts';
import { mergeOf, rebase, type Rebase } from './rebase.ts';

export interface CommitSummary {
  readonly sha: string;
  readonly subject: string;
}

/** Questions about commits. None of them moves a ref or touches a file. */
export class History {
  readonly #commits: Commits;
  readonly #answers = new LRUCache<string, { readonly answer: unknown }>({ max: 500 });

  constructor(
    private readonly git: Git,
    identity: Identity,
  ) {
    this.#commits = new Commits(git, identity);
  }

  /** The commit that a name stands for, if there is one. */
  resolve(name: string): Promise<string | undefined> {
    return this.git.query(['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`]);
  }

  tree(sha: string): Promise<string> {
    return this.#once('tree', [sha], () =>
      this.git.text(['rev-parse', '--verify', '--end-of-options', `${sha}^{tree}`]),
    );
  }

  /** The files of a commit that are at or below these paths. */
  files(sha: string, paths: readonly string[]): Promise<string[]> {
    return this.#paths(['ls-tree', '-r', '-z', '--name-only', sha, '--', ...paths]);
  }

  async hasRegularFile(sha: string, path: string): Promise<boolean> {
    return (await this.git.text(['ls-tree', sha, '--', path])).startsWith('100');
  }

  /** The paths that any commit changes which `tip` has and `base` lacks. */
  async touchedPaths(tip: string, base: string): Promise<string[]> {
    const listing = ['log', '-z', '-m', '--root', '--format=', '--name-only', '--no-renames', '--no-show-signature'];
    return [...new Set(await this.#paths([...listing, '--ignore-submodules=none', tip, '--not', base, '--']))];
  }

  async contains(tip: string, sha: string): Promise<boolean> {
    const ask = (): Promise<string | undefined> => this.git.query(['merge-base', '--is-ancestor', sha, tip]);
    return tip === sha || (await this.#once('contains', [tip, sha], ask)) !== undefined;
  }

  mergeBase(a: string, b: string): Promise<string> {
    return this.#once('base', [a, b], () => this.git.text(['merge-base', a, b]));
  }

  /** The commits that `tip` has and none of `others` has, oldest first. */
  commits(tip: string, others: readonly string[]): Promise<CommitSummary[]> {
    return this.#list(['--reverse', '--topo-order', tip, '--ignore-missing', '--not', ...others]);
  }

  /** The newest commits of `tip` that are not merges. */
  recent(tip: string, count: number): Promise<CommitSummary[]> {
    return this.#once(`recent ${count}`, [tip], () => this.#list(['--no-merges', `--max-count=${count}`, tip]));
  }

  /** A commit of ours on `parent` with the tree of `sha`. The same input always gives the same commit. */
  async squashed(sha: string, parent: string, subject: string): Promise<string> {
    return this.#commits.write(await this.#commits.read(sha), { parents: [parent], ownMessage: subject });
  }

  /** A copy of `sha` with another subject. Its tree, parents, author and the bytes of its body stay. */
  async reworded(sha: string, subject: string): Promise<string> {
    return this.#commits.write(await this.#commits.read(sha), { subject });
  }

  /** The commits of `head` on top of `onto`, with their authors and messages. */
  rebased(head: string, onto: string): Promise<Rebase> {
    return rebase(this.git, this.#commits, head, onto);
  }

  mergesCleanly(a: string, b: string): Promise<boolean> {
    return this.#once('merges', [a, b], async () => (await mergeOf(this.git, a, b)).kind === 'clean');
  }

  /**
   * The lines that `sha` adds since its merge base with `base`, both given as object ids. Binary files count 0, and
   * so do the paths that `excludeGlobs` would ignore as the lines of a `.gitignore`.
   */
  addedLines(base: string, sha: string, excludeGlobs: readonly string[]): Promise<number> {
    return addedLines(this.git, base, sha, excludeGlobs);
  }

  /** A SHA-256 of the paths, modes and contents that the same range changes. A squash keeps it. */
  fingerprint(base: string, sha: string): Promise<string> {
    return fingerprint(this.git, base, sha);
  }

  /** Commits never change, so a question about object ids is put to git only once. A failure is not remembered. */
  async #once<T>(question: string, commits: readonly string[], ask: () => Promise<T>): Promise<T> {
    if (!commits.every((name) => /^[0-9a-f]{40,64}$/.test(name))) return ask();
    const key = [question, ...commits].join(' ');
    const known = this.#answers.get(key) ?? { answer: await ask() };
    this.#answers.set(key, known);
    return known.answer as T;
  }

  async #paths(args: readonly string[]): Promise<string[]> {
    return (await this.git.text(args)).split('\0').filter(Boolean);
  }

  async #list(args: readonly string[]): Promise<CommitSummary[]> {
    const listing = await this.git.text([
      'rev-list',
      '--no-commit-header',
      '--encoding=UTF-8',
      '--format=%H %s',
      ...args,
      '--',
    ]);
    const lines = listing.split('\n').filter(Boolean);
    return lines.map((line) => ({ sha: line.split(' ', 1)[0] ?? '', subject: line.replace(/^\w+ ?/, '') }));
  }
}
