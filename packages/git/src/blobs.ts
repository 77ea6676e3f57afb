import { GitError, linesOf, type Git } from './git.ts';

export interface Sink {
  write(bytes: Buffer): void;
  end(): void;
}

export interface BlobReader {
  readonly id: string;
  /** Called when the blob's turn comes, after the one before it has ended. */
  open(size: number): Sink;
}

/** Streams blobs in order through one process, holding none of them. */
export async function readBlobs(git: Git, readers: readonly BlobReader[]): Promise<void> {
  if (readers.length === 0) return;
  let done = 0;
  let header = '';
  let body: { readonly sink: Sink; left: number } | undefined;

  // Each blob comes as "<id> blob <size>\n<content>\n". Both steps give back the bytes that they did not use.
  const takeHeader = (bytes: Buffer): Buffer => {
    const end = bytes.indexOf('\n') + 1 || bytes.length;
    header += bytes.toString('latin1', 0, end);
    if (header.endsWith('\n')) {
      const reader = readers[done];
      const [, id, size] = /^(\w+) blob (\d+)\n$/.exec(header) ?? [];
      if (!reader || id !== reader.id) throw unreadable(reader);
      body = { sink: reader.open(Number(size)), left: Number(size) };
      header = '';
    }
    return bytes.subarray(end);
  };
  const takeBody = (bytes: Buffer, current: NonNullable<typeof body>): Buffer => {
    const content = bytes.subarray(0, current.left);
    current.sink.write(content);
    current.left -= content.length;
    if (content.length < bytes.length) {
      current.sink.end();
      body = undefined;
      done++;
    }
    return bytes.subarray(content.length + 1);
  };
  const take = (chunk: Buffer): void => {
    for (let rest = chunk; rest.length > 0;) rest = body ? takeBody(rest, body) : takeHeader(rest);
  };

  await git.stream(['cat-file', '--batch', '--buffer'], take, { input: linesOf(readers.map(({ id }) => id)) });
  if (done < readers.length) throw unreadable(readers[done]);
}

function unreadable(reader: BlobReader | undefined): GitError {
  return new GitError(`The blob ${reader?.id ?? 'that git read last'} is missing or damaged.`);
}
