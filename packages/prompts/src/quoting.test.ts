import { HtmlRenderer, Parser } from 'commonmark';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMMENT_MARKER, MARKER_PREFIX, receiptMarker, receiptOf } from './markers.ts';
import { codeBlock, cut, defuse, inlineCode, pathList, quote } from './quoting.ts';
import { visible } from './visible.ts';

const syntax = [
  '@all',
  '&#64;all',
  '`',
  '``',
  '```',
  '~~~',
  '\n',
  '\r\n',
  '\t',
  ' ',
  '    ',
  '> ',
  '- ',
  '\\',
  '<div>',
];
const texts = fc.string({ unit: fc.constantFrom(...syntax, COMMENT_MARKER), maxLength: 12 });
const render = (markdown: string) => new HtmlRenderer().render(new Parser().parse(markdown));

test.each([defuse, quote, codeBlock, inlineCode])(
  'D5 text passed through %o mentions nobody and has no marker',
  (safe) => {
    fc.assert(
      fc.property(texts, (text) => {
        const posted = safe(text);
        expect(posted).not.toContain(MARKER_PREFIX);
        expect(render(posted).replaceAll(/<code[^]*?<\/code>/g, '')).not.toMatch(/(?<!\w)(@|&#64;)all|<!--/);
      }),
      { seed: 1, numRuns: 1000, examples: [['a\n\n\t@all'], ['`a\nb` @all `c`'], ['<div>\n`@all`']] },
    );
  },
);

test.each(['Mail me@example.com.', 'Import `@org/config`.', '```html\n<!-- @note -->\n```'])(
  'leaves %j as it is',
  (text) => expect(defuse(text)).toBe(text),
);

test.each([
  ['a<!-- hidden\nlines -->b<!-- more -->c', 'abc'],
  ['a\n\n<!-- never closed\n\nhidden', 'a\n\n'],
  ['a \\` <!-- HID --> \\` b', 'a \\`  \\` b'],
  ['<div>`<!-- HID -->`</div>', '<div>``</div>'],
  ['<pre>\n\n`<!--` HID -->', '<pre>\n\n`'],
  ['<b>a</b>\n\n`<!-- a -->`', '<b>a</b>\n\n`<!-- a -->`'],
  ['<div><!--\n\nHID', '<div>'],
  ['[//]: # (HID)\n\n[a]\n\n[A]: /b', '\n\n[a]\n\n[A]: /b'],
  ['a <?x HID ?> b <? c > d', 'a  b <? c > d'],
  ['a\u{e0100}\u3164❤️\n```\nb\u{e0041}\n```', 'a❤️\n```\nb\n```'],
  ['Type <!-- to open one.', 'Type <!-- to open one.'],
  ['`<!-- a -->`\n```\n<!-- b -->\n```', '`<!-- a -->`\n```\n<!-- b -->\n```'],
  ['a\u200b\u202e\u{e0041}\u001bb\t👩‍💻', 'ab\t👩‍💻'],
])('D5 agents read %j as %j', (text, read) => {
  expect(visible(text)).toBe(read);
});

test('says what it cuts, and splits no character', () => {
  expect(cut('ab😀', 4)).toBe('ab😀');
  expect(cut('ab😀', 3)).toBe('ab\n\n_[cut: 2 more characters]_');
  expect(
    pathList(Array.from({ length: 22 }, () => 'a'))
      .split('\n')
      .slice(19),
  ).toEqual(['- `a`', '- and 2 more']);
});

test('a receipt counts only just before the closing marker', () => {
  const receipt = receiptMarker('1');
  expect(receiptOf(`Hello\r\n\r\n${receipt}\r\n\r\n${COMMENT_MARKER}\r\n`)).toBe(receipt);
  expect(receiptOf(`${receipt}\n\nHello\n\n${COMMENT_MARKER}`)).toBeUndefined();
  expect(receiptOf(`> ${receipt}\n> ${COMMENT_MARKER}`)).toBeUndefined();
});
