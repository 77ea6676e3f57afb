import { StringDecoder } from 'node:string_decoder';
import type { Git } from '@org/git';
import type { Redact } from '@org/telemetry';
import type { ChangedFile, Changes, Patch } from './answers.ts';

const MOST_COMMITS = 100;
const MOST_FILES = 500;
const LONGEST_SECRET = 8192;
const MOST_LINES = 5000;
const MOST_BYTES = 512 * 1024;

const DIFF = ['-c', 'core.quotePath=false', '--literal-pathspecs', 'diff', '--find-renames', '--no-textconv'];
const NUMSTAT_ROW = /(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0/gy;

class Enough extends Error {}

/** What merging `head` into `base` would bring. */
export async function changesOf(git: Git, base: string, head: string): Promise<Changes | undefined> {
  const from = await git.query(['merge-base', base, head]);
  if (!from) return undefined;
  const [files, log] = await Promise.all([
    filesOf(git, from, head),
    git.text(['log', '--reverse', '--format=%H %<(300,trunc)%s', `${base}..${head}`]),
  ]);
  const commits = [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, sha = '', subject = '']) => ({
    sha,
    subject: subject.trimEnd(),
  }));
  return {
    from,
    commits: commits.slice(-MOST_COMMITS),
    commitCount: commits.length,
    files: files.slice(0, MOST_FILES),
    fileCount: files.length,
    added: files.reduce((sum, { added = 0 }) => sum + added, 0),
    removed: files.reduce((sum, { removed = 0 }) => sum + removed, 0),
  };
}

export async function filesOf(git: Git, from: string, head: string): Promise<ChangedFile[]> {
  const numstat = await git.text([...DIFF, '--numstat', '-z', from, head]);
  return [...numstat.matchAll(NUMSTAT_ROW)].map(([, added, removed, renamedFrom, path = '']): ChangedFile => ({
    path,
    renamedFrom,
    ...(added !== '-' && { added: Number(added), removed: Number(removed) }),
  }));
}

/** Whether redaction alters any of the diff, be it in a file that is never opened or past where one is cut. */
export async function holdsSecret(git: Git, from: string, head: string, redact: Redact): Promise<boolean> {
  const decoder = new StringDecoder();
  let [text, found] = ['', false];
  await git.stream([...DIFF, from, head], (chunk) => {
    text = text.slice(-LONGEST_SECRET) + decoder.write(chunk);
    found ||= redact(text) !== text;
  });
  return found;
}

/** Git is stopped at the limit. Only whole lines are kept, since half a secret would not be redacted. */
export async function patchOf(git: Git, from: string, head: string, paths: readonly string[]): Promise<Patch> {
  const chunks: Buffer[] = [];
  let size = 0;
  const take = (chunk: Buffer): void => {
    chunks.push(chunk);
    if ((size += chunk.length) > MOST_BYTES) throw new Enough();
  };
  await git.stream([...DIFF, from, head, '--', ...paths], take).catch((error: unknown) => {
    if (!(error instanceof Enough)) throw error;
  });
  const lines = Buffer.concat(chunks).toString('utf8', 0, MOST_BYTES).split('\n').slice(0, -1);
  return { lines: lines.slice(0, MOST_LINES), cut: size > MOST_BYTES || lines.length > MOST_LINES };
}
