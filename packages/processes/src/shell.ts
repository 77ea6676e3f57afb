import { spawn } from 'node:child_process';
import { commandLine, spawnOptions, supervise, type Exit, type Launch } from './supervise.ts';
import { tailOf } from './tail.ts';

/** Runs one of the operator's shell commands, and keeps the end of its output. */
export async function runShell(command: string, launch: Launch): Promise<Exit & { readonly output: string }> {
  const child = spawn(...commandLine(launch, 'bash', ['--noprofile', '--norc', '-c', command]), {
    ...spawnOptions(launch),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = tailOf(child.stdout, child.stderr);
  const exit = await supervise(child, launch, (watch) => {
    for (const stream of [child.stdout, child.stderr]) stream.on('data', () => watch.progress());
  });
  return { ...exit, output: output() };
}
