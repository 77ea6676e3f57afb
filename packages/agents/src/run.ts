import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { commandLine, spawnOptions, supervise, tailOf, type Launch } from '@org/processes';
import type { Ending, Transcript } from './backend.ts';
import { prepareRun, type Invocation } from './invocation.ts';

export type AgentExit = Ending & Transcript;

/** Runs a CLI once, reading its events as they come. */
export async function runAgent(invocation: Invocation, launch: Launch): Promise<AgentExit> {
  const { words, input, reading } = prepareRun(invocation, launch);
  const options = spawnOptions({ ...launch, env: { ...launch.env, ...invocation.backend.env } });
  const child = spawn(...commandLine(launch, invocation.executable, words), options);
  // A CLI that fails at once closes the pipe under us; its exit tells the story.
  child.stdin.on('error', () => {}).end(input);

  const stderr = tailOf(child.stderr);
  readLines(child.stderr, (line) => reading.stderr(line));
  let unfinishedLine = (): string => '';
  const exit = await supervise(child, launch, (watch) => {
    unfinishedLine = readLines(child.stdout, (line) => {
      const state = reading.stdout(line);
      if (state === 'working') watch.progress();
      if (state === 'finished') watch.finished();
      // With no briefing, whatever the new session does is harm.
      if (state === 'lost_session') watch.finished(0);
    });
  });
  reading.stdout(unfinishedLine());
  const ending = { ...exit, stderr: stderr() };
  return { ...ending, ...reading.finish(ending) };
}

/** An event past this is cut, and so is no JSON and is ignored. If it was the answer, the run has none. */
const LONGEST_LINE = 32_000_000;

/** Splits at line feeds only. Newer versions of `readline` also split at U+2028, which JSON strings may hold. */
function readLines(stream: Readable, onLine: (line: string) => void): () => string {
  let unfinished = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const [first = '', ...rest] = chunk.split('\n');
    if (unfinished.length <= LONGEST_LINE) unfinished += first;
    for (const next of rest) {
      onLine(unfinished);
      unfinished = next;
    }
  });
  return () => unfinished;
}
