import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, encode } from './codec.ts';

const MARKER = 'orchestrator-state';
const fixtures = new URL('../fixtures/', import.meta.url);

test.each(readdirSync(fixtures))('re-encodes %s, written by chipping-orchestrator, byte for byte', (name) => {
  const body = readFileSync(new URL(name, fixtures), 'utf8');
  const decoded = decode(MARKER, body);
  expect(decoded && 'state' in decoded ? encode(MARKER, decoded.state) : decoded).toBe(body);
});

test('spells state with sorted keys, spaced separators and escapes', () => {
  expect(encode(MARKER, { b: [1, { 9: null, 10: true }], a: 'é😀-->', gone: undefined })).toBe(
    String.raw`<!--orchestrator-state {"a": "\u00e9\ud83d\ude00--\u003e", "b": [1, {"10": true, "9": null}]}-->`,
  );
});

test('PIN-1 any state round-trips as one ASCII line that no value closes early', () => {
  const awkward = fc.string({ unit: fc.constantFrom('-', '-->', '--!>', '<!--', '\\', '"', '\n', '\ud800', 'é') });
  const states = fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue({ maxDepth: 2 })));
  fc.assert(
    fc.property(states, (state) => {
      const body = encode(MARKER, state);
      expect(body).toMatch(/^[ -~]+$/);
      expect(body.search(/--!?>/)).toBe(body.length - 3);
      expect(decode(MARKER, body)).toEqual({ state: JSON.parse(JSON.stringify(state)) });
    }),
    { seed: 1 },
  );
});

test.each([
  ['\r\n <!--orchestrator-state\r\n{ "a":\r\n"b" }\r\n--> \r\n', { state: { a: 'b' } }],
  ['<!--orchestrator-state {"a": "x --> y"}-->', { state: { a: 'x --> y' } }],
  ['See <!--orchestrator-state {}-->', undefined],
  ['<!--orchestrator-state {}--> is the marker', undefined],
  ['<!--orchestrator-state {JSON}--> is the marker', undefined],
  ['<!--orchestrator-state {}-->\n\n<!--orchestrator-comment-->', undefined],
  ['<!--orchestrator-statement {}-->', undefined],
])('PIN-1 only a whole body is state: %j', (body, decoded) => {
  expect(decode(MARKER, body)).toEqual(decoded);
});

test.each(['{"a": 1,}-->', '{"a": 1', '{"a": "-->", }-->', '[]-->', '7-->', 'null-->', '-->'])(
  'PIN-2 %j is damaged state, not empty state',
  (rest) => {
    expect(decode(MARKER, `<!--${MARKER} ${rest}`)).toEqual({ problem: expect.any(String) });
  },
);
