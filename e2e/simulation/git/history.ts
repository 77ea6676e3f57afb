import { createHash } from 'node:crypto';
import { GitError, type CommitSummary, type History } from '@org/git';
import { changedPaths, type Graph } from './graph.ts';

/** The part of the graph that one clone has, and its refs. Like git, it fails on a commit that was never fetched. */
export class Objects {
  readonly refs = new Map<string, string>();
  readonly #present = new Set<string>();

  constructor(readonly graph: Graph) {}

  take(sha: string): string {
    for (const one of this.graph.ancestry(sha)) this.#present.add(one);
    return sha;
  }

  resolve(name: string): string | undefined {
    return this.refs.get(name) ?? (this.#present.has(name) ? name : undefined);
  }

  need(...shas: string[]): void {
    const absent = shas.find((sha) => !this.#present.has(sha));
    if (absent !== undefined) throw new GitError(`bad object ${absent}`);
  }
}

export function historyOf(objects: Objects, later: <T>(work: () => T) => Promise<T>): Pick<History, keyof History> {
  const { graph } = objects;
  const about = <T>(shas: string[], answer: () => T): Promise<T> =>
    later(() => {
      objects.need(...shas);
      return answer();
    });
  const summary = (sha: string): CommitSummary => ({ sha, subject: graph.read(sha).subject });
  const touchedBy = (sha: string): string[] =>
    graph.read(sha).parents.flatMap((parent) => changedPaths(graph.read(parent).files, graph.read(sha).files));
  const isPlain = (sha: string): boolean => graph.read(sha).parents.length < 2;

  return {
    resolve: (name) => later(() => objects.resolve(name)),
    tree: (sha) => about([sha], () => graph.treeOf(graph.read(sha).files)),
    files: (sha, paths) =>
      about([sha], () =>
        Object.keys(graph.read(sha).files).filter((path) => paths.some((top) => path.startsWith(top))),
      ),
    hasRegularFile: (sha, path) => about([sha], () => path in graph.read(sha).files),
    touchedPaths: (tip, base) => about([tip, base], () => [...new Set(graph.between(tip, [base]).flatMap(touchedBy))]),
    contains: (tip, sha) => about([tip, sha], () => graph.ancestry(tip).has(sha)),
    mergeBase: (a, b) => about([a, b], () => graph.mergeBase(a, b)),
    commits: (tip, others) =>
      about([tip], () =>
        graph
          .between(
            tip,
            others.filter((sha) => objects.resolve(sha)),
          )
          .map(summary),
      ),
    recent: (tip, count) =>
      about([tip], () => [...graph.ancestry(tip)].filter(isPlain).toReversed().slice(0, count).map(summary)),
    squashed: (sha, parent, subject) =>
      about([sha, parent], () => objects.take(graph.write({ ...graph.read(sha), parents: [parent], subject }))),
    reworded: (sha, subject) => about([sha], () => objects.take(graph.write({ ...graph.read(sha), subject }))),
    rebased: (head, onto) =>
      about([head, onto], () => {
        const { conflicts: paths } = graph.merge(head, onto);
        if (paths.length > 0) return { kind: 'conflicts', paths };
        return { kind: 'clean', sha: objects.take(graph.replay(head, onto)) };
      }),
    mergesCleanly: (a, b) => about([a, b], () => graph.merge(a, b).conflicts.length === 0),
    addedLines: (base, sha) => about([base, sha], () => graph.addedLines(base, sha)),
    fingerprint: (base, sha) =>
      about([base, sha], () =>
        createHash('sha256')
          .update(JSON.stringify(graph.contribution(base, sha)))
          .digest('hex'),
      ),
  };
}
