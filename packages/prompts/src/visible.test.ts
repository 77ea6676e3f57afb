import { HtmlRenderer, Parser } from 'commonmark';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { visible } from './visible.ts';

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
  ['See <img alt="HID" src="/a.png"\ntitle=\'HID\' /> and <b HID>x</b>.', 'See <img src="/a.png"> and <b>x</b>.'],
  ['> a <i\n> title="a > `HID`" href="HID too">', '> a <i>'],
  ['<div !, HID\nx="a>HID"></div HID></ HID>', '<div></div>'],
  ['a <!DOCTYPE HID> b <![CDATA[HID]]>', 'a  b '],
  ["[a](/b \"HID\") [c](/d(e(f)) 'H\\'ID' ) [g](<h i>\n(HID))", '[a](/b) [c](/d(e(f))) [g](<h i>)'],
  ['[a](/b "HID <!--") c -->', '[a](/b) c -->'],
  ['[![HID [HID]](/a.png "HID")](/b) ![HID][c]', '[![](/a.png)](/b) ![][c]'],
  ['![<!--](/a) HID -->', '!['],
  ['[a]\n\n> [a]: /b\n> "HID\n> HID"\n\n[c]:\n/HID', '[a]\n\n> [a]: /b\n\n'],
  ['a[^1]\n\n[^2]: HID and\nHID\n[^1]: Shown "too"', 'a[^1]\n\n\n[^1]: Shown "too"'],
  ['```js HID\na b\n```\n- ~~~ sh HID\n  ~~~', '```js\na b\n```\n- ~~~ sh\n  ~~~'],
])('D5 agents read %j as %j', (text, read) => {
  expect(visible(text)).toBe(read);
});

test.each([
  'If a<b and c, d > e, use Vec<T> or <https://example.com/a>.',
  '`<a title="b">`, ```[a](/b "c")``` and \\<a title="b">',
  '(See [a](/b) (the docs)), f(a)](b "c") and ![not an image].',
  'The log:\n[INFO]: started',
  'a <b\n\nand c>',
  '    ``` is a fence\n\n````\n```js is one too\n````',
])('D5 agents read %j as it is', (text) => {
  expect(visible(text)).toBe(text);
});

test('D5 a word that is not in the rendered text is not read, wherever the syntax puts it', () => {
  const hiding = ['<!-- HID -->', '<i title="HID">', '[a](/b "HID")', '![HID](/b)', '```js HID\n', '[c]: /d "HID"\n'];
  const around = ['\n', '\n\n', ' ', 'a', '`', '``', '\\', '> ', '- ', '# ', '[', ']', '<div>', '===\n', '\r\n'];
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...around), { maxLength: 4 }),
      fc.constantFrom(...hiding),
      fc.constantFrom(...around),
      (before, hidden, after) => {
        const text = [...before, hidden, after].join('');
        const html = new HtmlRenderer().render(new Parser().parse(text));
        fc.pre(!html.replaceAll(/<[^>]*>/g, '').includes('HID'));
        expect(visible(text)).not.toContain('HID');
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});
