import { expect, test } from 'vitest';
import { locate, parseIssue } from './issue-name.ts';

const served = ['acme/app', 'acme/Lib'];
const cards = [
  { repo: 'acme/app', issue: 1 },
  { repo: 'acme/Lib', issue: 1 },
  { repo: 'acme/Lib', issue: 2, pull: 3 },
];
const find = (text: string) => locate(parseIssue(text), served, cards);

test.each([
  '2',
  '#2',
  ' acme/lib#2 ',
  'https://github.com/acme/lib/issues/2',
  'https://acme.example/github/acme/lib/issues/2/?tab=1#issuecomment-9',
  'https://github.com/acme/lib/pull/3/files',
])('%s names the issue', (text) => expect(find(text)).toEqual({ repo: 'acme/Lib', issue: 2 }));

test.each([
  ['1', 'could be acme/app#1 or acme/Lib#1'],
  ['9', 'could be acme/app#9 or acme/Lib#9'],
  ['acme/other#1', 'is not served here. These are: acme/app, acme/Lib'],
  ...['0', '1.5', '', 'app#1', 'acme/app', '1'.repeat(30)].map((text) => [text, 'is not an issue']),
])('"%s" is refused', (text, message) => expect(() => find(text)).toThrow(message));
