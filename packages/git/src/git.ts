import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { devNull } from 'node:os';
import { buffer } from 'node:stream/consumers';

const TIMEOUT_MS = 15 * 60_000;

/** Nothing that a repository or an agent configured may run, sign, prompt or stand in for an object. */
const HARDENING = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=false',
  'core.alternateRefsCommand=',
  'credential.helper=',
  'commit.gpgSign=false',
  'push.gpgSign=false',
  'log.showSignature=false',
  'gc.auto=0',
  'maintenance.auto=false',
].flatMap((entry) => ['-c', entry]);

const INHERITED =
  /^(PATH|HOME|TMPDIR|XDG_CONFIG_HOME|GIT_EXEC_PATH|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR)|(https?|all|no)_proxy)$/i;

export interface GitOptions {
  /** `undefined` unsets a variable. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly input?: Buffer;
}

export interface GitResult {
  readonly ok: boolean;
  readonly exitCode: number | null;
  readonly stdout: Buffer;
  readonly stderr: string;
}

type Ending = Omit<GitResult, 'stdout'>;

interface Running {
  readonly child: ChildProcessWithoutNullStreams;
  readonly ended: Promise<Ending>;
}

export class GitError extends Error {}

/** Runs git in one directory, deaf to global and system configuration. */
export class Git {
  constructor(
    readonly directory: string,
    /** Gives the words to put before each command, such as a sandbox's. */
    private readonly wrapper?: () => Promise<readonly string[]>,
  ) {}

  async attempt(args: readonly string[], options?: GitOptions): Promise<GitResult> {
    const { child, ended } = await this.#start(args, options);
    const [stdout, ending] = await Promise.all([buffer(child.stdout), ended]);
    return { ...ending, stdout };
  }

  /** Hands the output to `take` as it comes, and keeps none. Throws a `GitError` unless git succeeds. */
  async stream(args: readonly string[], take: (chunk: Buffer) => void, options?: GitOptions): Promise<void> {
    const { child, ended } = await this.#start(args, options);
    const read = async (): Promise<void> => {
      for await (const chunk of child.stdout) take(chunk as Buffer);
    };
    const [ending] = await Promise.all([ended, read()]).catch((error: unknown) => {
      this.#stop(child);
      throw error;
    });
    if (!ending.ok) throw this.#failure(args, ending);
  }

  /** Throws a `GitError` unless git succeeds. */
  async bytes(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    const result = await this.attempt(args, options);
    if (!result.ok) throw this.#failure(args, result);
    return result.stdout;
  }

  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trimEnd();
  }

  /** For commands that answer "no" with exit status 1: gives `undefined` then, and throws on any other failure. */
  async query(args: readonly string[]): Promise<string | undefined> {
    const result = await this.attempt(args);
    if (result.ok) return result.stdout.toString().trimEnd();
    if (result.exitCode === 1) return undefined;
    throw this.#failure(args, result);
  }

  async #start(args: readonly string[], { env, input }: GitOptions = {}): Promise<Running> {
    const [program, ...words] = [
      ...((await this.wrapper?.()) ?? []),
      'git',
      '-C',
      this.directory,
      ...HARDENING,
      ...args,
    ];
    const child = spawn(program ?? 'git', words, {
      // In its own group, so that Ctrl-C drains the daemon without cutting a push short.
      detached: true,
      env: {
        ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
        GIT_CONFIG_GLOBAL: devNull,
        GIT_CONFIG_NOSYSTEM: '1',
        GIT_TERMINAL_PROMPT: '0',
        GIT_NO_REPLACE_OBJECTS: '1',
        GIT_OPTIONAL_LOCKS: '0',
        LC_ALL: 'C',
        ...env,
      },
    });
    child.stdin.on('error', () => {}).end(input);
    const timer = setTimeout(() => this.#stop(child), TIMEOUT_MS);
    const closed = once(child, 'close').finally(() => clearTimeout(timer));
    const ended = Promise.all([buffer(child.stderr), closed]).then(([stderr]) => ({
      ok: child.exitCode === 0,
      exitCode: child.exitCode,
      stderr: stderr.toString().trim(),
    }));
    return { child, ended };
  }

  /** A wrapper passes no signal on, so its whole group has to go. */
  #stop(child: ChildProcess): void {
    if (this.wrapper && child.pid && child.exitCode === null && !child.signalCode) process.kill(-child.pid, 'SIGKILL');
    else child.kill();
  }

  #failure(args: readonly string[], result: Ending): GitError {
    return new GitError(`git ${args[0]} failed in ${this.directory}: ${result.stderr || 'no output'}`);
  }
}

/** Input for a command that reads one item a line. */
export function linesOf(items: readonly string[]): Buffer {
  return Buffer.from(items.map((item) => `${item}\n`).join(''));
}
