import { createHash, randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { childEnvironment, type Launch } from '@org/processes';
import { expect, test } from 'vitest';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import type { Invocation } from './invocation.ts';
import { runAgent } from './run.ts';

const PRELUDE = `
  const fs = require('node:fs');
  const answer = (text) => [
    { type: 'result', result: text },
    { type: 'item.completed', item: { type: 'agent_message', text } },
    { type: 'turn.completed' },
  ].map((event) => JSON.stringify(event)).join('\\n');
  const say = (text) => console.log(answer(text));
`;

/** Runs a Node program in the place of a CLI. What it passes to `say` is its answer, for either backend. */
function run(program: string, invocation: Partial<Invocation> = {}, launch: Partial<Launch> = {}) {
  return runAgent(
    { backend: claude, executable: process.execPath, args: ['-e', PRELUDE + program, '--'], prompt: '', ...invocation },
    { cwd: tmpdir(), env: {}, tag: randomUUID(), timeoutMs: 50_000, signal: new AbortController().signal, ...launch },
  );
}

test('a 200 KB prompt arrives whole on stdin', async () => {
  const prompt = 'naïve 日本語 🎉 "$HOME"\n'.repeat(7000);
  expect(Buffer.byteLength(prompt)).toBeGreaterThan(200_000);
  const exit = await run(`say(require('node:crypto').hash('sha256', fs.readFileSync(0)))`, { prompt });
  expect(exit).toMatchObject({ exitCode: 0, message: createHash('sha256').update(prompt).digest('hex') });
});

test('a CLI that exits without reading its prompt is reported by its status and stderr', async () => {
  const exit = await run(`console.error('no such flag'); process.exit(2)`, { prompt: 'x'.repeat(2_000_000) });
  expect(exit).toEqual({ exitCode: 2, stderr: 'no such flag\n' });
});

test('characters that are split across chunks are put together, on both streams', async () => {
  const exit = await run(`
    const trickle = async (fd, text) => {
      for (const byte of Buffer.from(text)) {
        fs.writeSync(fd, Buffer.of(byte));
        await require('node:timers/promises').setTimeout(2);
      }
    };
    trickle(1, answer('é日🎉') + '\\n');
    trickle(2, 'ß語🎈');
  `);
  expect(exit).toMatchObject({ message: 'é日🎉', stderr: 'ß語🎈' });
});

test('an answer of megabytes with Unicode line separators in it is one event', async () => {
  const { message } = await run(String.raw`say('a\u2028b\u2029'.repeat(500_000))`);
  expect(message === 'a\u2028b\u2029'.repeat(500_000)).toBe(true);
});

test('lines that are not JSON are skipped, and the last needs no line break', async () => {
  const exit = await run(`console.log('Update available!\\n{'); process.stdout.write(answer('ok'))`, {
    backend: codex,
  });
  expect(exit.message).toBe('ok');
});

test.each([
  { backend: claude, ending: ['--resume', 'abc'] },
  { backend: codex, ending: ['resume', 'abc', '-'] },
])('$backend.name is given the session to resume, and otherwise none', async ({ backend, ending }) => {
  const argsWith = async (resumeId?: string): Promise<string[]> =>
    JSON.parse((await run('say(JSON.stringify(process.argv))', { backend, resumeId })).message ?? '');
  expect((await argsWith('abc')).slice(-ending.length)).toEqual(ending);
  expect(await argsWith()).not.toContain(ending[0]);
});

test.concurrent.each([claude, codex])(
  '$name answers and then hangs: it is stopped, and its answer is kept',
  async (backend) => {
    const exit = await run(`say('ok'); setInterval(() => console.log('{}'), 100)`, { backend });
    expect(exit).toMatchObject({ message: 'ok', stoppedBy: 'finished', exitCode: 143 });
  },
  30_000,
);

test.concurrent('claude gets to give the result that follows a background command', async () => {
  const exit = await run(`
    const tasks = (...tasks) => console.log(JSON.stringify({ type: 'system', subtype: 'background_tasks_changed', tasks }));
    tasks({});
    say('first');
    setTimeout(() => { tasks(); say('second'); }, 4000);
  `);
  expect(exit).toEqual({ message: 'second', exitCode: 0, stderr: '' });
}, 30_000);

test.concurrent('a CLI that only says that it is reconnecting is stopped as idle', async () => {
  const program = `setInterval(() => console.log('{"type":"error","message":"Reconnecting... 1/5"}'), 50)`;
  const exit = await run(program, { backend: codex }, { idleMs: 3000, timeoutMs: 600_000 });
  expect(exit).toMatchObject({ stoppedBy: 'timeout', failure: { class: 'transient' } });
}, 30_000);

test.concurrent('a CLI that keeps working outlasts the idle limit', async () => {
  const program = `
    const working = setInterval(() => console.log('{"type":"item.started"}'), 50);
    setTimeout(() => { clearInterval(working); say('ok'); }, 4000);
  `;
  expect(await run(program, { backend: codex }, { idleMs: 3000 })).toEqual({ message: 'ok', exitCode: 0, stderr: '' });
}, 30_000);

test('a CLI that starts a new session in the place of the one to resume is stopped', async () => {
  const program = `console.log('{"type":"thread.started","thread_id":"new"}'); setInterval(() => console.log('{}'), 50)`;
  const exit = await run(program, { backend: codex, resumeId: 'old' });
  expect(exit).toMatchObject({ exitCode: 143, failure: { class: 'lost_session' } });
  expect(exit.sessionId).toBeUndefined();
});

test.each([{ timeoutMs: 100 }, { idleMs: 100 }])('a CLI that never answers times out, given %o', async (limit) => {
  const exit = await run('setInterval(() => {}, 1000)', {}, limit);
  expect(exit).toEqual({ stoppedBy: 'timeout', exitCode: 143, stderr: '' });
});

test('a child that holds the pipes open does not hold up the answer', async () => {
  const exit = await run(`
    require('node:child_process').spawn('/bin/sleep', ['600'], { stdio: 'inherit', detached: true }).unref();
    say('ok');
  `);
  expect(exit).toEqual({ exitCode: 0, message: 'ok', stderr: '' });
});

test('an executable that is gone is an error, not a hang', async () => {
  await expect(run('', { executable: '/nonexistent/claude' })).rejects.toThrow('ENOENT');
});

test.each([
  { backend: claude, login: 'ANTHROPIC_API_KEY' },
  { backend: codex, login: 'OPENAI_API_KEY' },
])('OBS-7 $backend.name gets its own login and no other credential', async ({ backend, login }) => {
  const names = ['GITHUB_TOKEN', 'GH_TOKEN', 'AWS_SECRET_ACCESS_KEY', 'ANTHROPIC_API_KEY', 'OPENAI_API_KEY'];
  const daemon = Object.fromEntries(names.map((name) => [name, `secret-${name}`]));
  const env = childEnvironment(daemon, (name) => backend.inherits.test(name));
  const { message } = await run('say(JSON.stringify(process.env))', { backend }, { env });
  expect(message?.match(/secret-\w+/g)).toEqual([`secret-${login}`]);
});
