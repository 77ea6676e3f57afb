import type { Git } from './git.ts';

export interface Identity {
  readonly name: string;
  readonly email: string;
}

/** A commit object. Its text is Latin-1, one character per byte, so that whatever git stored goes back unchanged. */
export interface Commit {
  readonly tree: string;
  readonly parents: readonly string[];
  readonly author: string;
  readonly date: string;
  readonly encoding?: string;
  readonly message: string;
}

export interface Alterations {
  readonly tree?: string;
  readonly parents?: readonly string[];
  /** Replaces the first paragraph of the message. */
  readonly subject?: string;
  /** Replaces the whole message, which makes us the author. */
  readonly ownMessage?: string;
}

/** Reads and writes commit objects. What it writes is loose: no ref leads to it, and no file changes. */
export class Commits {
  constructor(
    private readonly git: Git,
    private readonly identity: Identity,
  ) {}

  async read(sha: string): Promise<Commit> {
    const raw = (await this.git.bytes(['cat-file', 'commit', sha])).toString('latin1');
    const gap = raw.indexOf('\n\n');
    const headers = raw.slice(0, gap).split('\n');
    const values = (name: string): string[] =>
      headers.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
    return {
      tree: values('tree')[0] ?? '',
      parents: values('parent'),
      author: values('author')[0] ?? '',
      date: values('committer')[0]?.replace(/^.*> /, '') ?? '',
      encoding: values('encoding')[0],
      message: raw.slice(gap + 2),
    };
  }

  /** An altered copy, committed by us at the original's date, so that the same input always gives the same commit. */
  write(
    original: Commit,
    { tree = original.tree, parents = original.parents, subject, ownMessage }: Alterations,
  ): Promise<string> {
    const us = asBytes(`${this.identity.name} <${this.identity.email}> ${original.date}`);
    const body = /\r?\n[ \t\r]*\n[^]*/.exec(original.message.replace(/^\s*\n/, ''))?.[0] ?? '\n';
    const kept = { ...original, message: subject === undefined ? original.message : asBytes(subject) + body };
    const { author, encoding, message } =
      ownMessage === undefined ? kept : { author: us, encoding: undefined, message: asBytes(`${ownMessage}\n`) };
    const headers = [
      `tree ${tree}`,
      ...parents.map((parent) => `parent ${parent}`),
      `author ${author}`,
      `committer ${us}`,
    ];
    const input = Buffer.from(
      `${[...headers, ...(encoding ? [`encoding ${encoding}`] : [])].join('\n')}\n\n${message}`,
      'latin1',
    );
    return this.git.text(['hash-object', '-t', 'commit', '-w', '--stdin'], { input });
  }
}

function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}
