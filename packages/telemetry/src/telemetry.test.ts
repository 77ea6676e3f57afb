import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { openLog, redactor } from './index.ts';
import { jsonlWriter } from './jsonl/index.ts';

const KEY = '-----BEGIN-----\nc2VjcmV0\n-----END-----';
const redact = redactor(['', 'token-one', 'token-one-longer', 'pa"ss$&\\word', '12345678', KEY]);

let directory: string;
let stderr: string[];
beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), 'telemetry-'));
  stderr = [];
  vi.spyOn(process.stderr, 'write').mockImplementation((line) => stderr.push(String(line)) > 0);
});
afterEach(() => {
  vi.restoreAllMocks();
  rmSync(directory, { recursive: true });
});

const read = (name: string) => readFileSync(join(directory, name), 'utf8');
const entries = (name: string) => read(name).replaceAll(/^\d{4}-\S+Z /gm, '');

test.each([
  ['token-one, token-one', '***, ***'],
  ['token-one-longer', '***'],
  ['pa"ss$&\\word', '***'],
  [JSON.stringify({ key: KEY }), '{"key":"***"}'],
  ['nothing secret', 'nothing secret'],
])('OBS-8 redacts %j', (text, redacted) => {
  expect(redact(text)).toBe(redacted);
});

test('a secret that is learnt later is hidden whole, and the earlier ones still are', () => {
  const learning = redactor(['first-token']);
  expect(learning('first-token-renewed')).toBe('***-renewed');
  learning.learn('first-token-renewed');
  expect(learning('first-token-renewed, first-token')).toBe('***, ***');
});

test('OBS-6 entries at or above the level go to stderr and the file, one line each, on their channel', async () => {
  const { log, close } = openLog({ level: 'info', directory: join(directory, 'new'), redact });
  log.debug('hidden');
  log.info('Started.');
  log.about('acme/app#1').channel('git_plumbing').warn('one\r\ntwo\u001b[2J\n');
  log.channel('base_sync').about('acme/app').error('Failed.');
  await close();
  expect(entries('new/orchestrator.log').split('\n')).toEqual([
    'INFO  orchestrator Started.',
    'WARN  orchestrator.git_plumbing acme/app#1: one two [2J',
    'ERROR orchestrator.base_sync acme/app: Failed.',
    '',
  ]);
  expect(stderr.join('')).toBe(read('new/orchestrator.log'));
});

test('OBS-8 a secret of several lines does not reach the log', async () => {
  const { log, close } = openLog({ level: 'debug', directory, redact });
  log.debug(`It printed ${KEY} and token-one.`);
  await close();
  expect(entries('orchestrator.log')).toBe('DEBUG orchestrator It printed *** and ***.\n');
});

test('OBS-6 the file rotates at 10 MiB and keeps the newest five, across restarts', async () => {
  for (const numbers of [
    [1, 2, 3],
    [4, 5, 6, 7],
  ]) {
    const { log, close } = openLog({ level: 'info', directory, redact: (text) => text });
    for (const number of numbers) {
      log.info(`${number} ${'x'.repeat(9 * 2 ** 20)}`);
      log.info('x'.repeat(2 ** 20));
    }
    log.info('last');
    await close();
  }
  const files = readdirSync(directory).toSorted();
  expect(files).toEqual(['', '.1', '.2', '.3', '.4', '.5'].map((suffix) => `orchestrator.log${suffix}`));
  expect(files.map((name) => /orchestrator (\w+)/.exec(read(name))?.[1])).toEqual(['last', '7', '6', '5', 'last', '3']);
});

test('a log file that cannot be written leaves stderr working', async () => {
  mkdirSync(join(directory, 'orchestrator.log'));
  const { log, close } = openLog({ level: 'info', directory, redact });
  await vi.waitFor(() => expect(stderr.join('')).toContain('cannot be written'));
  log.info('Still here.');
  await close();
  expect(stderr.at(-1)).toContain('Still here.');
});

test('OBS-8 events are appended as JSON lines, sorted, without nulls or secrets', () => {
  const write = jsonlWriter(join(directory, 'new', 'events.jsonl'), redact);
  write({ z: 0, gone: null, a: { output: [`x ${KEY}`] } });
  write({ comment: 9_123_456_789, text: '12345678' });
  expect(read('new/events.jsonl')).toBe('{"a":{"output":["x ***"]},"z":0}\n{"comment":9123456789,"text":"***"}\n');
});
