import { createHash } from 'node:crypto';

export type Files = Readonly<Record<string, string>>;

export interface Commit {
  readonly files: Files;
  readonly parents: readonly string[];
  readonly subject: string;
}

function idOf(value: unknown): string {
  return createHash('sha1').update(JSON.stringify(value)).digest('hex');
}

export function changedPaths(before: Files, after: Files): string[] {
  return Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
}

/** Every commit there is, wherever it lies. Two changes conflict if they touch the same file. */
export class Graph {
  readonly #commits = new Map<string, Commit & { readonly ancestry: ReadonlySet<string> }>();
  readonly #trees = new Map<string, Files>();

  write({ files, parents, subject }: Commit): string {
    const sha = idOf([this.treeOf(files), parents, subject]);
    const ancestry = new Set([...parents.flatMap((parent) => [...this.ancestry(parent)]), sha]);
    this.#commits.set(sha, { files, parents, subject, ancestry });
    return sha;
  }

  /** A commit on `parent` that sets these files. */
  add(parent: string | undefined, subject: string, files: Files): string {
    const before = parent ? this.read(parent).files : {};
    return this.write({ files: { ...before, ...files }, parents: parent ? [parent] : [], subject });
  }

  read(sha: string): Commit {
    return this.#commits.get(sha)!;
  }

  find(short: string): string {
    return [...this.#commits.keys()].find((sha) => sha.startsWith(short))!;
  }

  treeOf(files: Files): string {
    const id = idOf(Object.entries(files).toSorted(([a], [b]) => (a < b ? -1 : 1)));
    this.#trees.set(id, files);
    return id;
  }

  filesOf(tree: string): Files {
    return this.#trees.get(tree)!;
  }

  /** The commit and all before it, oldest first. */
  ancestry(sha: string): ReadonlySet<string> {
    return this.#commits.get(sha)!.ancestry;
  }

  between(tip: string, others: readonly string[]): string[] {
    return [...this.ancestry(tip)].filter((sha) => !others.some((other) => this.ancestry(other).has(sha)));
  }

  mergeBase(a: string, b: string): string {
    return [...this.ancestry(a)].findLast((sha) => this.ancestry(b).has(sha))!;
  }

  /** Where the two conflict, `files` has our side. */
  merge(ours: string, theirs: string): { files: Files; conflicts: string[] } {
    return combine(...([this.mergeBase(ours, theirs), ours, theirs].map((sha) => this.read(sha).files) as Sides));
  }

  /** The commits of `head` on top of `onto`, with our side of any conflict. */
  replay(head: string, onto: string): string {
    let tip = onto;
    for (const { files, parents, subject } of this.between(head, [onto]).map((sha) => this.read(sha))) {
      const step = combine(this.read(parents[0]!).files, files, this.read(tip).files).files;
      const isNews = parents.length === 1 && changedPaths(step, this.read(tip).files).length > 0;
      if (isNews) tip = this.write({ files: step, parents: [tip], subject });
    }
    return tip;
  }

  /** The files that `sha` has changed since it left `base`, as they are now. */
  contribution(base: string, sha: string): Files {
    const { files } = this.read(sha);
    const paths = changedPaths(this.read(this.mergeBase(base, sha)).files, files);
    return Object.fromEntries(paths.toSorted().map((path) => [path, files[path] ?? '']));
  }

  addedLines(base: string, sha: string): number {
    const before = this.read(this.mergeBase(base, sha)).files;
    const added = Object.entries(this.contribution(base, sha)).flatMap(([path, text]) =>
      text.split('\n').filter((line) => line && !before[path]?.split('\n').includes(line)),
    );
    return added.length;
  }
}

type Sides = [base: Files, ours: Files, theirs: Files];

function combine(...[base, ours, theirs]: Sides): { files: Files; conflicts: string[] } {
  const changed = changedPaths(base, ours);
  const entries = Object.entries({ ...theirs, ...Object.fromEntries(changed.map((path) => [path, ours[path]])) });
  return {
    files: Object.fromEntries(entries.filter(([, text]) => text !== undefined)) as Files,
    conflicts: changed.filter((path) => theirs[path] !== base[path] && theirs[path] !== ours[path]),
  };
}
