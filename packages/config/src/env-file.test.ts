import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readEnvFile } from './env-file.ts';

const directory = mkdtempSync(join(tmpdir(), 'env-file-'));
const path = join(directory, '.env');
afterAll(() => rmSync(directory, { recursive: true }));

function read(content: string | Buffer) {
  writeFileSync(path, content);
  return readEnvFile(path);
}

test.each([
  ['A=one two', 'one two'],
  ['\ufeffA=1\r\n\r\n# note\r\n', '1'],
  ['# note\rA=1\r', '1'],
  ['  export A = 1  ', '1'],
  ['A=', ''],
  ['A= # unset for now', ''],
  ['A=1 # why', '1'],
  [`A="1" # it's "why"`, '1'],
  ['A="a # b"', 'a # b'],
  [`A='grep "x" $HOME\\n'`, 'grep "x" $HOME\\n'],
  ['A="my tool" --fast', '"my tool" --fast'],
  ['A=a/b|/src/größe|main;c=d', 'a/b|/src/größe|main;c=d'],
  ['A=1\nA="1"', '1'],
  ['# pasted\u00a0note\nA=\tZoë 👩\u200d🎨\u00a0', 'Zoë 👩\u200d🎨'],
])('reads %j as %j', (content, value) => {
  expect(read(content)).toEqual({ variables: { A: value }, warnings: [], problems: [] });
});

test.each([
  ['A: 1', 'is not a setting'],
  ['A="one', 'not closed'],
  ['A=a#b', 'may not start a comment'],
  ['A=#fff', 'may not start a comment'],
  ['A=echo "a # b"', 'may not start a comment'],
  ['A="a b"; echo "#x"', 'same quotes'],
  ['A="a" && "b"', 'same quotes'],
  ['A="say \\"hi\\""', 'same quotes'],
  ['A="src\\new"', 'backslash'],
  [Buffer.from('A=größe', 'latin1'), 'UTF-8'],
  ['A=npm\u00a0test', 'U+00A0'],
  ['A\u200b=1', 'U+200B'],
  ['A=\u001b[32mmain\u001b[0m', 'U+001B'],
  ['A=“npm test” # pasted', 'curly quotes'],
])('names the line rather than misread %j', (content, what) => {
  const { variables, problems } = read(content);
  expect(variables).toEqual({});
  expect(problems).toEqual([{ what: expect.stringContaining(what), fix: expect.any(String) }]);
  expect(problems[0]?.what).toContain(`${path}, line 1`);
});

test('a file that is UTF-16, or no file, is refused once as a whole', () => {
  expect([
    ...read(Buffer.from('\ufeff# note\r\nA=1\r\n', 'utf16le')).problems,
    ...readEnvFile(directory).problems,
  ]).toEqual([
    { what: expect.stringContaining('UTF-16'), fix: expect.stringContaining('UTF-8') },
    { what: expect.stringContaining('cannot be read (EISDIR)'), fix: expect.any(String) },
  ]);
});

test('reports every bad line, without its content, and keeps the good ones', () => {
  const { variables, problems } = read('A=1\npasted-secret\nB=2\nA=3\n');
  expect(variables).toEqual({ A: '1', B: '2' });
  expect(problems.map(({ what }) => what)).toEqual([
    `${path}, line 2 is not a setting.`,
    `${path}, line 4: A is set twice, to different values.`,
  ]);
});

test.each(['GITHUB_TOKEN', 'GH_TOKEN', 'GITHUB_PAT', 'GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN', 'GIT_TOKEN'])(
  'OBS-7 %s is skipped with a warning that does not repeat it',
  (name) => {
    const file = read(`export ${name}="hunter2"\nA=1`);
    expect(file).toEqual({ variables: { A: '1' }, warnings: [expect.stringContaining(name)], problems: [] });
    expect(file.warnings[0]).not.toContain('hunter2');
  },
);
