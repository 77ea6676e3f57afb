import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git } from '@org/git';
import { expect, onTestFinished, test } from 'vitest';
import { changesOf, patchOf } from './diff.ts';

test('a diff keeps odd paths apart, and is bounded in files, lines and bytes', async () => {
  const cwd = mkdtempSync(join(tmpdir(), 'diff-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const script = `git init -qb main; git config user.name Ann; git config user.email ann@example.com
    seq 9 > before; git add .; git commit -qm Start; git switch -qc work
    git mv before "$(printf 'after\\t"é"')"; echo star > '*'; echo flag > ./--stat; head -c 9 /dev/zero > binary
    seq 6000 > long; head -c 3000000 /dev/zero | tr '\\0' x > wide
    mkdir z; for n in $(seq 600); do echo $n > z/$n; done; git add .; git commit -qm Work
    git switch -q main; echo later > later; git add .; git commit -qm Later`;
  execFileSync('sh', ['-ec', script], { cwd, env: { PATH: process.env['PATH'], GIT_CONFIG_GLOBAL: devNull } });
  const git = new Git(cwd);

  const changes = await changesOf(git, 'main', 'work');
  expect(changes).toMatchObject({ commits: [{ subject: 'Work' }], fileCount: 606, added: 6603, removed: 0 });
  expect(changes?.files).toHaveLength(500);
  expect(changes?.files.slice(0, 4)).toEqual([
    { path: '*', added: 1, removed: 0 },
    { path: '--stat', added: 1, removed: 0 },
    { path: 'after\t"é"', renamedFrom: 'before', added: 0, removed: 0 },
    { path: 'binary' },
  ]);

  const shown = async (path: string) => {
    const { lines, cut } = await patchOf(git, changes?.from ?? '', 'work', [path]);
    return [lines.length, lines.at(-1), cut];
  };
  expect(await Promise.all(['*', '--stat', 'long', 'wide'].map(shown))).toEqual([
    [7, '+star', false],
    [7, '+flag', false],
    [5000, '+4994', true],
    [6, '@@ -0,0 +1 @@', true],
  ]);
});
