import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { spawnOptions, supervise, tailOf, type Exit, type Launch } from '@org/processes';
import type { Backend, Transcript } from './backend.ts';

export interface Invocation {
  readonly backend: Backend;
  readonly executable: string;
  /** The operator's own arguments. */
  readonly args: readonly string[];
  readonly prompt: string;
  readonly resumeId?: string;
}

export type AgentExit = Exit & Transcript & { readonly stderr: string };

/** Runs a CLI once, reading its events as they come. */
export async function runAgent(invocation: Invocation, launch: Launch): Promise<AgentExit> {
  const { backend, executable, args, prompt, resumeId } = invocation;
  const options = spawnOptions({ ...launch, env: { ...launch.env, ...backend.env } });
  const child = spawn(executable, [...args, ...backend.args(resumeId)], options);
  // A CLI that fails at once closes the pipe under us; its exit tells the story.
  child.stdin.on('error', () => {}).end(prompt);

  const reader = backend.reader();
  const unfinishedLine = readLines(child.stdout, (line) => reader.event(parseLine(line)));
  const stderr = tailOf(child.stderr);
  const exit = await supervise(child, launch);
  reader.event(parseLine(unfinishedLine()));
  return { ...exit, ...reader.finish(stderr()), stderr: stderr() };
}

/** Splits at line feeds only. Newer versions of `readline` also split at U+2028, which JSON strings may hold. */
function readLines(stream: Readable, onLine: (line: string) => void): () => string {
  let unfinished = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const [first = '', ...rest] = chunk.split('\n');
    unfinished += first;
    for (const next of rest) {
      onLine(unfinished);
      unfinished = next;
    }
  });
  return () => unfinished;
}

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
