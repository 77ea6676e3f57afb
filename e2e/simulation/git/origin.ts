import type { NewCommit } from '@org/local-forge/parts';
import type { Files, Graph } from './graph.ts';

const HEADS = 'refs/heads/';

/** The forge's repository, with the methods of its `BareRepository`. */
export class Origin {
  readonly refs = new Map<string, string>();

  constructor(private readonly graph: Graph) {}

  tip(branch: string): string | undefined {
    return this.refs.get(HEADS + branch);
  }

  init(): void {}

  branches(): { name: string; sha: string }[] {
    return [...this.refs].flatMap(([ref, sha]) =>
      ref.startsWith(HEADS) ? { name: ref.slice(HEADS.length), sha } : [],
    );
  }

  commit(branch: string, parent: string | undefined, { files, message }: NewCommit): string {
    const sha = this.graph.add(parent, message, files as Files);
    this.refs.set(HEADS + branch, sha);
    return sha;
  }

  findCommit(sha: string): string | undefined {
    return this.graph.read(sha) && sha;
  }

  messagesBetween(base: string, head: string): string[] {
    return this.graph.between(head, [base]).map((sha) => this.graph.read(sha).subject);
  }

  contains(tip: string, sha: string): boolean {
    return this.graph.ancestry(tip).has(sha);
  }

  mergedTree(base: string, head: string): string | undefined {
    const { files, conflicts } = this.graph.merge(base, head);
    return conflicts.length === 0 ? this.graph.treeOf(files) : undefined;
  }

  commitTree(tree: string, parents: readonly string[], message: string): string {
    return this.graph.write({ files: this.graph.filesOf(tree), parents, subject: message.split('\n')[0]! });
  }

  moveBranch(branch: string, from: string, to: string): boolean {
    if ((this.tip(branch) ?? '') !== from) return false;
    this.refs.set(HEADS + branch, to);
    return true;
  }

  setPullHead(number: number, sha: string): void {
    this.refs.set(`refs/pull/${number}/head`, sha);
  }

  diff(): string {
    return '@@ -0,0 +1 @@\n+a line\n';
  }
}
