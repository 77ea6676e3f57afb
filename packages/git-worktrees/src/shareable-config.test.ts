import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git } from '@org/git';
import { expect, onTestFinished, test } from 'vitest';
import { shareableConfig } from './shareable-config.ts';

test('D1 the configuration that the sandbox sees keeps its values, and has no credential', async () => {
  const root = mkdtempSync(join(tmpdir(), 'config '));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const git = new Git(root);
  await git.text(['init', '--quiet', '--template=']);
  const awkward = 'tr "a" \\\\b # ;\nmore';
  const settings = {
    'remote.origin.url': 'http://me:SECRET@127.0.0.1/a.git?key=SECRET',
    'http.http://127.0.0.1/.extraheader': 'Authorization: SECRET',
    'url.http://SECRET@127.0.0.1/.insteadOf': 'local:',
    'credential.helper': '!echo password=SECRET',
    'filter.a "b".c.clean': awkward,
  };
  for (const entry of Object.entries(settings)) await git.text(['config', ...entry]);

  const text = await shareableConfig(git);
  expect(text).not.toContain('SECRET');
  writeFileSync(join(root, 'copy'), text);
  const get = (key: string) => git.text(['config', '--file=copy', key]);
  expect([await get('remote.origin.url'), await get('filter.a "b".c.clean')]).toEqual([
    'http://127.0.0.1/a.git',
    awkward,
  ]);
});
