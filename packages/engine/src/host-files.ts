import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

const PREFIX = 'issue-';

/** A folder of small JSON files on this host. */
export class HostFiles {
  readonly #directory: string;

  constructor(
    directory: string,
    private readonly isReadOnly = false,
  ) {
    this.#directory = directory;
  }

  /** What is kept for one issue while work on it is under way. Without the claim it may only be read. */
  static of(hostDirectory: string, issue: number, isReadOnly = false): HostFiles {
    return new HostFiles(join(hostDirectory, `${PREFIX}${issue}`), isReadOnly);
  }

  /** The issues that were under way when the daemon last stopped. */
  static issuesIn(hostDirectory: string): number[] {
    return namesIn(hostDirectory)
      .filter((name) => name.startsWith(PREFIX))
      .map((name) => Number(name.slice(PREFIX.length)));
  }

  names(): string[] {
    return namesIn(this.#directory).flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []);
  }

  read(name: string): unknown {
    if (!existsSync(this.#path(name))) return undefined;
    try {
      return JSON.parse(readFileSync(this.#path(name), 'utf8'));
    } catch (error) {
      // Torn by a power cut. Losing one of these files costs a wait or a run, never correctness.
      if (error instanceof SyntaxError) return undefined;
      throw error;
    }
  }

  write(name: string, value: unknown, { fsync = false } = {}): void {
    if (this.isReadOnly) return;
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(this.#path(name), JSON.stringify(value), { fsync });
  }

  remove(name: string): void {
    rmSync(this.#path(name), { force: true });
  }

  removeAll(): void {
    rmSync(this.#directory, { recursive: true, force: true });
  }

  #path(name: string): string {
    return join(this.#directory, `${name}.json`);
  }
}

function namesIn(directory: string): string[] {
  return existsSync(directory) ? readdirSync(directory) : [];
}
