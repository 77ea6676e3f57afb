import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';

/** Prints what it hears on the drain pipe, and then exits 7. */
const LISTENER = `
  const leave = (heard) => { console.error(String(heard)); process.exit(7); };
  new net.Socket({ fd: Number(process.env.ORCHESTRATOR_DRAIN_FD) }).on('data', leave).on('end', () => leave('EOF'));
  console.log('listening');
`;

function launch(program: string, ...args: string[]) {
  const launcher = join(import.meta.dirname, 'launch.ts');
  const child = spawn(process.execPath, ['--import', 'tsx', launcher, '--eval', program, ...args]);
  const ended = Promise.all([text(child.stderr), once(child, 'exit')]);
  return { child, ended: ended.then(([stderr]) => ({ stderr: stderr.trim(), code: child.exitCode })) };
}

test('arguments arrive as they were given, and the exit code comes back', async () => {
  const { ended } = launch('console.error(process.argv[1]); process.exit(42)', 'two $words');
  expect(await ended).toEqual({ stderr: 'two $words', code: 42 });
});

test('a program that is killed gives a shell-style code', async () => {
  expect(await launch("process.kill(process.pid, 'SIGKILL')").ended).toMatchObject({ code: 137 });
});

test.for([
  { signal: 'SIGINT', stderr: 'SIGINT', code: 7 },
  { signal: 'SIGTERM', stderr: 'SIGTERM', code: 7 },
  { signal: 'SIGKILL', stderr: 'EOF', code: null },
] as const)('$signal reaches the program as $stderr on the drain pipe', async ({ signal, ...expected }) => {
  const { child, ended } = launch(LISTENER);
  await once(child.stdout, 'data');
  child.kill(signal);
  expect(await ended).toEqual(expected);
});
