import { appendFileSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { liveSince } from './live.ts';

test('a live file is given line by line, from the start of each new run, and only its end if it is long', async () => {
  const directory = mkdtempSync(join(tmpdir(), 'live-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const path = join(directory, 'live.jsonl');
  let last = await liveSince(path, {});
  const news = async () => (last = await liveSince(path, last)).lines.map(({ kind }) => kind);

  expect(await news()).toEqual([]);
  writeFileSync(path, '{"kind":"é"}\n{"kind":');
  expect(await news()).toEqual(['é']);
  appendFileSync(path, '"second"}\n');
  expect([await news(), await news()]).toEqual([['second'], []]);
  writeFileSync(`${path}.new`, '{"kind":"a new run, which is already longer"}\n');
  renameSync(`${path}.new`, path);
  expect([await news(), last.skipped]).toEqual([['a new run, which is already longer'], false]);
  appendFileSync(path, `{"kind":"${'x'.repeat(600_000)}"}\n{"kind":"end"}\n`);
  expect([await news(), last.skipped]).toEqual([['end'], true]);
});
