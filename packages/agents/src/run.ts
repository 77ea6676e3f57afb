import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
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
  createInterface({ input: child.stdout, crlfDelay: Infinity }).on('line', (line) => reader.event(parseLine(line)));
  const stderr = tailOf(child.stderr);
  const exit = await supervise(child, launch);
  return { ...exit, ...reader.finish(stderr()), stderr: stderr() };
}

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
