import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LiveFile } from '@org/telemetry';
import { expect, onTestFinished, test } from 'vitest';
import { LiveTail } from './live-tail.ts';

test('each step is read once, through a half-written line, a full file and the next run', () => {
  const directory = mkdtempSync(join(tmpdir(), 'live-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const path = join(directory, 'live.jsonl');
  const [file, tail] = [new LiveFile(path), new LiveTail(path)];
  const say = (content: string) => file.add({ ts: 'later', kind: 'assistant_message', content });
  const news = () => tail.read().map((line) => line.content?.slice(0, 5) ?? line.kind);
  expect(news()).toEqual([]);

  file.add({ ts: 'first', kind: 'start' });
  const bytes = Buffer.from('{"content":"é"}\n');
  appendFileSync(path, bytes.subarray(0, 13));
  expect(news()).toEqual(['start']);
  appendFileSync(path, bytes.subarray(13));
  say('x'.repeat(2 ** 20));
  say('after');
  expect(news()).toEqual(['é', 'xxxxx', 'after']);

  file.add({ ts: 'later', kind: 'end' });
  file.add({ ts: 'second', kind: 'start' });
  expect([news(), news()]).toEqual([['end', 'start'], []]);

  // Times are whole seconds, so a short run's successor can begin at the same one.
  file.add({ ts: 'second', kind: 'start' });
  say('third');
  expect(news()).toEqual(['start', 'third']);
});
