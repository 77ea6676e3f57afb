import { execFile, execFileSync } from 'node:child_process';
import { appendFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const IDENTITY = { name: 'Local Forge', email: 'forge@example.invalid' };
const CONFIG = `[user]
name = ${IDENTITY.name}
email = ${IDENTITY.email}
[receive]
autogc = false
hideRefs = refs/pull
[uploadpack]
allowAnySHA1InWant = true
`;

export interface NewCommit {
  /** Null deletes the file. */
  readonly files: Readonly<Record<string, string | null>>;
  readonly message: string;
}

/** A branch of a repository on this machine. */
export interface Origin {
  readonly path: string;
  readonly branch: string;
  /** Takes only the tip, for a partial clone, which lacks the files of older commits. */
  readonly tipOnly?: boolean;
}

export interface Author {
  readonly name: string;
  readonly email: string;
}

/** Nothing of the user's own git configuration reaches the server's side. */
export function gitEnvironment(): NodeJS.ProcessEnv {
  return { PATH: process.env['PATH'], GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', LC_ALL: 'C' };
}

export class BareRepository {
  constructor(readonly directory: string) {}

  async init(defaultBranch: string): Promise<void> {
    await mkdir(join(this.directory, 'hooks'), { recursive: true });
    await this.#run(['init', '--quiet', '--bare', '--template=', `--initial-branch=${defaultBranch}`]);
    await appendFile(join(this.directory, 'config'), CONFIG);
  }

  /** In place of `init`. It shares no file with the origin, and keeps no remote. Resolves with the tip. */
  async copy({ path, branch, tipOnly }: Origin): Promise<string> {
    await mkdir(this.directory, { recursive: true });
    const only = ['--single-branch', `--branch=${branch}`, ...(tipOnly ? ['--depth=1'] : [])];
    const args = ['clone', '--quiet', '--bare', '--no-local', '--template=', '--origin=origin', ...only];
    await this.#run([...args, '--', path, '.'], undefined, { GIT_DIR: undefined, GIT_NO_LAZY_FETCH: '1' });
    await this.#run(['config', '--remove-section', 'remote.origin']);
    await appendFile(join(this.directory, 'config'), `${CONFIG}[core]\nfsync = committed,reference\n`);
    return this.#run(['rev-parse', `refs/heads/${branch}`]);
  }

  async setDefaultBranch(branch: string): Promise<void> {
    await this.#run(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  }

  async branches(): Promise<{ name: string; sha: string }[]> {
    const listing = await this.#run(['for-each-ref', '--format=%(objectname) %(refname:lstrip=2)', 'refs/heads']);
    const rows = listing.split('\n').map((line) => line.split(' '));
    return rows.flatMap(([sha, name]) => (sha && name ? [{ name, sha }] : []));
  }

  /** Uses fast-import, which writes the files, the commit and the ref in one process. */
  commit(branch: string, parent: string | undefined, { files, message }: NewCommit): Promise<string> {
    const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
    const script = [
      `commit refs/heads/${branch}`,
      'mark :1',
      `committer ${IDENTITY.name} <${IDENTITY.email}> now`,
      data(`${message}\n`),
      ...(parent ? [`from ${parent}`] : []),
      ...Object.entries(files).map(([path, text]) =>
        text === null ? `D ${JSON.stringify(path)}` : `M 100644 inline ${JSON.stringify(path)}\n${data(text)}`,
      ),
      '',
      'get-mark :1\n',
    ];
    const args = ['-c', 'fastimport.unpackLimit=0', '-c', 'core.fsync=none', 'fast-import'];
    return this.#run([...args, '--quiet', '--date-format=now'], script.join('\n'));
  }

  /** The full name of the commit that a whole or shortened SHA names. */
  async findCommit(sha: string): Promise<string | undefined> {
    if (!/^[\da-f]{4,64}$/i.test(sha)) return undefined;
    return this.#run(['rev-parse', '--quiet', '--verify', `${sha}^{commit}`]).catch(() => undefined);
  }

  /** The messages of the commits that `head` has and `base` lacks. */
  async messagesBetween(base: string, head: string): Promise<string[]> {
    return (await this.#run(['log', '-z', '--format=%B', `${base}..${head}`])).split('\0').slice(0, -1);
  }

  async contains(tip: string, sha: string): Promise<boolean> {
    return (await this.#run(['rev-list', '--max-count=1', `${tip}..${sha}`])) === '';
  }

  /** The tree that merging would give, unless the two conflict or share no history. */
  async mergedTree(base: string, head: string): Promise<string | undefined> {
    try {
      return await this.#run(['merge-tree', '--write-tree', '--no-messages', base, head]);
    } catch (error) {
      const { code, message } = error as { code?: unknown; message: string };
      if (code === 1 || message.includes('unrelated histories')) return undefined;
      throw error;
    }
  }

  commitTree(tree: string, parents: readonly string[], message: string, author: Author = IDENTITY): Promise<string> {
    const identity = ['-c', `user.name=${author.name}`, '-c', `user.email=${author.email}`];
    return this.#run(
      [...identity, 'commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])],
      `${message}\n`,
    );
  }

  /** Resolves false if the branch is no longer at `from`. */
  moveBranch(branch: string, from: string, to: string): Promise<boolean> {
    return this.#run(['update-ref', `refs/heads/${branch}`, to, from]).then(
      () => true,
      () => false,
    );
  }

  /** Blocks, so that the ref and the model change in the same instant. */
  setPullHead(number: number, sha: string): void {
    this.#runSync(['update-ref', `refs/pull/${number}/head`, sha]);
  }

  diff(base: string, head: string, path: string): string {
    return this.#runSync(['--literal-pathspecs', 'diff', `${base}...${head}`, '--', path]);
  }

  #run(args: readonly string[], input?: string, env?: NodeJS.ProcessEnv): Promise<string> {
    return new Promise((resolve, reject) => {
      const child = execFile('git', args, this.#options(env), (error: Error | null, stdout) =>
        error ? reject(error) : resolve(stdout.trim()),
      );
      // A git that exits without reading its input reports the cause itself.
      child.stdin?.on('error', () => undefined).end(input);
    });
  }

  #runSync(args: readonly string[]): string {
    return execFileSync('git', args, { ...this.#options(), stdio: 'pipe' });
  }

  #options(extra?: NodeJS.ProcessEnv): { cwd: string; env: NodeJS.ProcessEnv; encoding: 'utf8'; maxBuffer: number } {
    const env = { ...gitEnvironment(), GIT_DIR: this.directory, ...extra };
    return { cwd: this.directory, env, encoding: 'utf8', maxBuffer: MAX_OUTPUT_BYTES };
  }
}
