import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { jsonlWriter, prune } from './index.ts';

const CUTOFF = Date.parse('2030-01-10T00:00:00Z');
const line = (day: string, fields = {}) => `${JSON.stringify({ ts: `2030-01-${day}:00:00+00:00`, ...fields })}\n`;
const [OLD, JUST_EXPIRED, FRESH] = [line('01T00'), line('09T23'), line('10T00', { text: 'é😀' })];

let directory: string;
let path: string;
beforeEach(() => {
  directory = fs.mkdtempSync(join(tmpdir(), 'jsonl-'));
  path = join(directory, 'records.jsonl');
});
afterEach(() => fs.rmSync(directory, { recursive: true }));

const read = () => fs.readFileSync(path, 'utf8');

test('OBS-10 a record appended after a torn line gets a line of its own', () => {
  fs.writeFileSync(path, '{"event":"to');
  jsonlWriter(path, String)({ event: 'next' });
  expect(read()).toBe('{"event":"to\n{"event":"next"}\n');
});

test('OBS-10 a prune keeps every other line byte for byte, and the mode and a link', async () => {
  const long = line('11T00', { text: 'x'.repeat(600_000) });
  const unreadable = Buffer.from(`\xff\0\n\nnull\n{"ts":"soon"}\n${OLD.slice(0, -2)}\n`, 'latin1');
  const kept = [unreadable, Buffer.from(FRESH + long)];
  const torn = Buffer.from(OLD.trim());
  fs.writeFileSync(
    path,
    Buffer.concat([Buffer.from(`\ufeff${OLD.replace('\n', '\r\n')}`), ...kept, Buffer.from(JUST_EXPIRED), torn]),
  );
  fs.chmodSync(path, 0o640);
  fs.writeFileSync(`${path}.pruning`, 'left by a crash');
  fs.symlinkSync(path, join(directory, 'link'));

  expect(await prune(join(directory, 'link'), CUTOFF)).toBe(2);
  expect(fs.readFileSync(path).equals(Buffer.concat([...kept, torn]))).toBe(true);
  expect(fs.statSync(path).mode & 0o777).toBe(0o640);
  expect(fs.readdirSync(directory)).toEqual(['link', 'records.jsonl']);
});

test.each([
  ['nothing has expired', FRESH, undefined],
  ['a large file has less than a day to lose', JUST_EXPIRED + line('11T00', { text: 'x'.repeat(2 ** 24) }), undefined],
  ['the daemon is stopping', OLD, AbortSignal.abort()],
])('the file is left alone when %s', async (_, text, signal) => {
  fs.writeFileSync(path, text);
  const { ino } = fs.statSync(path);
  expect(await prune(path, CUTOFF, signal)).toBe(0);
  expect([fs.statSync(path).ino, read() === text, fs.readdirSync(directory)]).toEqual([ino, true, ['records.jsonl']]);
});

test('OBS-10 what this process and another append during prunes is all kept, once', async () => {
  const ts = '2030-01-11T00:00:00+00:00';
  const source = `
    import { jsonlWriter } from ${JSON.stringify(new URL('index.ts', import.meta.url).href)};
    const write = jsonlWriter(process.argv[1], String);
    for (let there = 0; there < 4000; there++) {
      write({ ts: '${ts}', there });
      write({ ts: '2030-01-01T00:00:00+00:00' });
    }`;
  const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', source, path], {
    stdio: 'inherit',
  });
  const exited = once(child, 'exit');
  const write = jsonlWriter(path, String);
  let [here, rewrites] = [0, 0];
  const timer = setInterval(() => write({ ts, here: here++ }), 5);
  while (child.exitCode === null) {
    const removed = await Promise.all([prune(path, CUTOFF), prune(path, CUTOFF), new Promise(setImmediate)]);
    if (removed.some(Boolean)) rewrites++;
  }
  clearInterval(timer);

  const records = read()
    .trim()
    .split('\n')
    .map((text) => JSON.parse(text) as Record<string, unknown>);
  expect(await exited).toEqual([0, null]);
  expect(rewrites).toBeGreaterThan(0);
  expect(records.flatMap((one) => one['there'] ?? [])).toEqual([...Array(4000).keys()]);
  expect(records.flatMap((one) => one['here'] ?? [])).toEqual([...Array(here).keys()]);
});
