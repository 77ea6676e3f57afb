import { HtmlRenderer, Parser } from 'commonmark';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMMENT_MARKER, MARKER_PREFIX, receiptMarker, receiptOf } from './markers.ts';
import { codeBlock, cut, defuse, endOf, inlineCode, pathList, quote } from './quoting.ts';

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

test('says what it cuts, and splits no character', () => {
  expect(cut('ab😀', 4)).toBe('ab😀');
  expect(cut('ab😀', 3)).toBe('ab\n\n_[cut: 2 more characters]_');
  expect(endOf('😀ab', 3)).toBe('[earlier output is cut]\nab');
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
