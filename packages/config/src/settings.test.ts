import { expect, test } from 'vitest';
import { parsedBy, setting, Settings, type Setting } from './index.ts';

const flag = setting.flag('X', 'on', '');
const count = setting.count('X', 3, '', 1);
const seconds = setting.seconds('X', 10, '');
const text = setting.text('X', 'main', '');
const kinds = {
  flag,
  count,
  seconds,
  text,
  blankable: { ...text, keepsBlank: true },
  choice: setting.choice('X', ['off', 'warn'], 'warn', ''),
  list: setting.list('X', '', /^\w+$/, 'logins'),
  optional: setting.optional(count, 'none'),
} satisfies Record<string, Setting>;
type Kind = keyof typeof kinds;

test.each<[Kind, string | undefined, unknown]>([
  ['flag', undefined, true],
  ['flag', ' YES ', true],
  ['flag', 'Off', false],
  ['flag', '0', false],
  ['count', '', 3],
  ['count', '007', 7],
  ['seconds', '.5', 0.5],
  ['text', '  ', 'main'],
  ['blankable', '', ''],
  ['blankable', undefined, 'main'],
  ['choice', 'OFF', 'off'],
  ['list', 'a, b c,', ['a', 'b', 'c']],
  ['list', undefined, []],
  ['optional', undefined, undefined],
  ['optional', '2', 2],
])('%s reads %j as %j', (kind, given, value) => {
  expect(new Settings({ X: given }).get<unknown>(kinds[kind])).toEqual(value);
});

test.each<[Kind, string]>([
  ['count', '0'],
  ['count', '1.5'],
  ['count', '0x10'],
  ['count', '1e3'],
  ['count', '9007199254740993'],
  ['seconds', '-1'],
  ['seconds', '10s'],
  ['seconds', '3000000'],
  ['choice', 'enforce'],
  ['list', 'a, b!'],
  ['optional', 'many'],
])('%s refuses %j', (kind, given) => {
  const settings = new Settings({ X: given });
  expect(settings.problems([kinds[kind]])).toEqual([
    { what: `X is "${given}".`, fix: `Set it to ${kinds[kind].expects}.` },
  ]);
  expect(settings.ifValid<unknown>(kinds[kind])).toBeUndefined();
});

test.each(['enabled', 'ture', 'y', '2'])('D10 the unknown boolean spelling %j is an error', (given) => {
  expect(() => new Settings({ X: given }).get(flag)).toThrow(`X is "${given}". Set it to on or off.`);
});

test('reports all problems together, with their causes and without passwords', () => {
  const schema = parsedBy(() => {
    throw new Error('it is unusable');
  });
  const declared = ['A', 'B'].map((name) => ({ ...setting.text(name, '', ''), schema }));
  const problems = new Settings({ A: 'postgres://me:pa/s@s@localhost/db' }).problems([...declared, flag]);
  expect(problems.map(({ what }) => what)).toEqual([
    'A is "postgres://***@localhost/db": it is unusable.',
    'B is not set.',
  ]);
});
