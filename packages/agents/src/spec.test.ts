import { expect, test } from 'vitest';
import { parseSpec } from './spec.ts';

test('a spec is split by shell quoting rules, and nothing is expanded', () => {
  expect(parseSpec(`Codex -c 'effort="very high"' $HOME *`)).toMatchObject({
    backend: 'codex',
    args: ['-c', 'effort="very high"', '$HOME', '*'],
  });
});

test('an open quote is refused', () => {
  expect(() => parseSpec(`claude --model 'opus`)).toThrow(/quot/i);
});
