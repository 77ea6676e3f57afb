import { expect, test } from 'vitest';
import { scratch } from '../../test/scratch.ts';
import { checkGuarantees } from './check.ts';

const UNTESTED = 'docs/guarantees.md:1: no test that runs has ZZZ-1 in its title.';

function problemsWith(source: string, list = '- **ZZZ-1** It holds.', path = 'e2e/a.test.ts'): string[] {
  return checkGuarantees(scratch({ 'docs/guarantees.md': list, [path]: source }));
}

test.each([
  "test('ZZZ-1 holds', body)",
  "it('holds (ZZZ-2, ZZZ-1).', { timeout: 1, skip: false }, body)",
  "describe('ZZZ-1: all of it', () => { test.todo('a'); test('b', body); })",
  "describe('a', () => { test.skip('b', body); test('ZZZ-1', body); })",
  "test.each([1])('ZZZ-1 %s', body)",
  "test.each`a`('ZZZ-1 $a', body)",
  "test.for([1])('ZZZ-1 %s', body)",
  "test.concurrent('ZZZ-1', body)",
  "test.skipIf(isMac)('ZZZ-1', body)",
  "describe.skipIf(isMac).concurrent.each([1])('ZZZ-1', body)",
  'test(`ZZZ-1 ${name}`, body)',
  "test('a ' + 'ZZZ-1', body)",
])('%s names the guarantee', (source) => {
  expect(problemsWith(source)).toEqual([]);
});

test.each([
  "// test('ZZZ-1', body)",
  "test('ZZZ-10 AZZZ-1 ZZZ-1a A-ZZZ-1', body)",
  'test(`ZZZ-1${digit}`, body)',
  "test('a', () => expect('ZZZ-1', 'ZZZ-1'))",
  "test.each(['ZZZ-1'])('a', body)",
  "pattern.test('ZZZ-1', body)",
  "test('ZZZ-1')",
  "test.skip('ZZZ-1', body)",
  "test.todo('ZZZ-1')",
  "test.fails('ZZZ-1', body)",
  "test.skip.each([1])('ZZZ-1', body)",
  "test('ZZZ-1', { skip: true }, body)",
  "describe.skip('a', () => describe('b', () => test('ZZZ-1', body)))",
  "describe('ZZZ-1', () => describe('a', () => test.todo('b')))",
])('%s does not name the guarantee', (source) => {
  expect(problemsWith(source)).toEqual([UNTESTED]);
});

test.each(['e2e/setup.ts', 'e2e/node_modules/a/a.test.ts', 'docs/a.test.ts'])('a title in %s is never run', (path) => {
  expect(problemsWith("test('ZZZ-1', body)", undefined, path)).toEqual([UNTESTED]);
});

test('ids need no hyphen, and other bold text is not an id', () => {
  expect(problemsWith("test('Z6', body)", '- **Note** Read on.\n- **Z6** One.\n- **Z7** Two.')).toEqual([
    'docs/guarantees.md:3: no test that runs has Z7 in its title.',
  ]);
});

test('an id may be listed only once', () => {
  expect(problemsWith("test('ZZZ-1', body)", '- **ZZZ-1** One.\n\n- **ZZZ-1** Two.')).toEqual([
    'docs/guarantees.md:3: ZZZ-1 is already listed on line 1.',
  ]);
});

test.each(['- **ZZZ-1:** One.', '* **ZZZ-1** One.', '- **ZZZ-1, ZZZ-2** Both.'])('%s is a mistyped entry', (list) => {
  expect(problemsWith('', list)).toEqual(['docs/guarantees.md:1: write this entry as "- **ID** text".']);
});

test('a missing or empty list fails', () => {
  expect(checkGuarantees(scratch({}))).toEqual(['docs/guarantees.md is missing.']);
  expect(problemsWith('', '# Guarantees\n')).toEqual([expect.stringContaining('lists no guarantees')]);
});
