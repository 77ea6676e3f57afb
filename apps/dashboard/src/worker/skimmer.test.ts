import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Skimmer } from './skimmer.ts';
import { chunkOf } from './spelling.ts';
import { numberIn, timeIn, Words } from './values.ts';

const KEYS = ['a', 'ab', 'cost_usd', 'ts'];
const records = fc.dictionary(fc.oneof(fc.constantFrom(...KEYS), fc.string()), fc.jsonValue({ stringUnit: 'binary' }), {
  minKeys: 1,
});
const spellings = fc.constantFrom(
  (record: object) => JSON.stringify(record),
  (record: object) => ` ${JSON.stringify(record, null, 1).replaceAll('\n', '')}\r`,
);

// One of each for all the cases, so that what they learnt from a line is tried on the next.
const skimmer = new Skimmer(KEYS);
const words = new Words();

function skimmed(line: string) {
  const chunk = chunkOf(Buffer.from(`{"a":1}\n${line}\n"ts":2}\n`));
  if (!skimmer.skim(chunk, 8, 8 + Buffer.byteLength(line))) return undefined;
  return KEYS.map((_, key) => words.values[words.idIn(chunk, skimmer.starts[key], skimmer.ends[key])]);
}

test('it finds what JSON.parse does', () => {
  fc.assert(
    fc.property(records, spellings, (record, spell) => {
      expect(JSON.stringify(skimmed(spell(record)))).toBe(JSON.stringify(KEYS.map((key) => record[key])));
    }),
  );
});

test('it refuses a record cut at any byte, also when the next was written onto it', () => {
  const line = JSON.stringify({ a: [{ b: '}"\\' }], ab: { c: 1 }, cost_usd: 1.5, ok: true, ts: 'x' });
  for (let cut = 1; cut < line.length; cut++) {
    expect([cut, skimmed(line.slice(0, cut)), skimmed(line.slice(0, cut) + line)]).toEqual([cut, undefined, undefined]);
  }
  for (const other of ['[1]', 'null', '}', '{"a":}', '{"a":1,}', `${line}${line}`])
    expect(skimmed(other)).toBeUndefined();
});

test('numbers and times are read as the language reads them', () => {
  const read = (how: typeof numberIn, value: unknown) =>
    how(Buffer.from(JSON.stringify(value)), 0, JSON.stringify(value).length);
  const times = fc.date({ min: new Date(0), max: new Date('2100-01-01'), noInvalidDate: true });
  fc.assert(
    fc.property(fc.double({ min: -1e9, max: 1e9, noNaN: true }), times, (number, time) => {
      expect(read(numberIn, number)).toBeCloseTo(number, 5);
      for (const zone of ['Z', '+00:00', '+05:30', '+00:30', '.250-03:30']) {
        const text = time.toISOString().slice(0, 19) + zone;
        expect(read(timeIn, text)).toBe(Date.parse(text) / 1000);
      }
    }),
  );
  expect([read(numberIn, null), read(numberIn, '1'), read(timeIn, 'yesterday')]).toEqual([NaN, NaN, NaN]);
});
