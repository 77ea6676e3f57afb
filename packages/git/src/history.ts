import type { Git } from './git.ts';

export interface Identity {
  readonly name: string;
  readonly email: string;
}

export interface CommitSummary {
  readonly sha: string;
  readonly subject: string;
}

/** Questions about commits. None of them moves a ref or touches a file. */
export class History {
  constructor(
    private readonly git: Git,
    private readonly identity: Identity,
  ) {}

  /** The commit that a name stands for, if there is one. */
  resolve(name: string): Promise<string | undefined> {
    return this.git.query(['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`]);
  }

  tree(sha: string): Promise<string> {
    return this.git.text(['rev-parse', '--verify', '--end-of-options', `${sha}^{tree}`]);
  }

  async contains(tip: string, sha: string): Promise<boolean> {
    return tip === sha || (await this.git.query(['merge-base', '--is-ancestor', sha, tip])) !== undefined;
  }

  mergeBase(a: string, b: string): Promise<string> {
    return this.git.text(['merge-base', a, b]);
  }

  /** The commits that `tip` has and none of `others` has, oldest first. */
  commits(tip: string, others: readonly string[]): Promise<CommitSummary[]> {
    return this.#list(['--reverse', '--topo-order', tip, '--not', ...others]);
  }

  /** The newest commits of `tip` that are not merges. */
  recent(tip: string, count: number): Promise<CommitSummary[]> {
    return this.#list(['--no-merges', `--max-count=${count}`, tip]);
  }

  /** A commit of ours on `parent` with the tree of `sha`. The same input always gives the same commit. */
  async squashed(sha: string, parent: string, subject: string): Promise<string> {
    const { tree, stamp } = await this.#parts(sha);
    const headers = [tree, `parent ${parent}`, `author ${stamp}`, `committer ${stamp}`];
    return this.#store(headers, `${asBytes(subject)}\n`);
  }

  /** A copy of `sha` with another subject. Its tree, parents, author and the bytes of its body stay. */
  async reworded(sha: string, subject: string): Promise<string> {
    const { headers, message, stamp } = await this.#parts(sha);
    const kept = headers.filter((line) => /^(tree|parent|author) /.test(line));
    const encoding = headers.filter((line) => line.startsWith('encoding '));
    // Git's subject is the whole first paragraph.
    const body = /\r?\n[ \t\r]*\n[^]*/.exec(message.replace(/^\s*\n/, ''))?.[0] ?? '\n';
    return this.#store([...kept, `committer ${stamp}`, ...encoding], asBytes(subject) + body);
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

  /** Latin-1 gives one character per byte, so whatever git stored comes back unchanged. */
  async #parts(sha: string): Promise<{ headers: string[]; tree: string; message: string; stamp: string }> {
    const raw = (await this.git.bytes(['cat-file', 'commit', sha])).toString('latin1');
    const gap = raw.indexOf('\n\n');
    const headers = raw.slice(0, gap).split('\n');
    const date = headers.find((line) => line.startsWith('committer '))?.replace(/^.*> /, '');
    const stamp = asBytes(`${this.identity.name} <${this.identity.email}> ${date}`);
    return { headers, tree: headers[0] ?? '', message: raw.slice(gap + 2), stamp };
  }

  #store(headers: readonly string[], message: string): Promise<string> {
    const input = Buffer.from(`${headers.join('\n')}\n\n${message}`, 'latin1');
    return this.git.text(['hash-object', '-t', 'commit', '-w', '--stdin'], { input });
  }
}

function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}
