import type { Setting } from '@org/registry';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { isDue } from './schedule.ts';

const PREFIX = 'TERMINAL_ARTIFACT_CLEANUP_';
const NIGHT = { WINDOW: '23:00-03:00', TIMEZONE: 'Europe/Berlin' };

function due(values: Record<string, string>, now: string, lastRun: string, deferredAt?: string): boolean {
  const setting = <T>({ name, schema, fallback }: Setting<T>) =>
    v.parse(schema, values[name.slice(PREFIX.length)] ?? fallback);
  const at = (time: string) => Date.parse(`2027-${time}Z`);
  return isDue({ setting, now: at(now), lastRun: at(lastRun), deferredAt: deferredAt ? at(deferredAt) : undefined });
}

test.for([
  ['a day has not passed', {}, '01-02T11:59', '01-01T12:00', undefined, false],
  ['a day has passed', {}, '01-02T12:00', '01-01T12:00', undefined, true],
  ['the window is about to open', NIGHT, '01-05T21:59', '01-01T12:00', undefined, false],
  ['the window opens, by local time', NIGHT, '01-05T22:00', '01-05T12:00', undefined, true],
  ['it ran before midnight in this window', NIGHT, '01-06T01:00', '01-05T22:10', undefined, false],
  ['the window has just closed', NIGHT, '01-06T02:00', '01-01T12:00', undefined, false],
  ['it was put off 14 minutes ago', NIGHT, '01-05T22:14', '01-01T12:00', '01-05T22:00', false],
  ['it was put off 15 minutes ago', NIGHT, '01-05T22:15', '01-01T12:00', '01-05T22:00', true],
  ['it was put off, and the window has closed since', NIGHT, '01-06T02:10', '01-01T12:00', '01-06T01:55', false],
  ['the clocks went back, and the hour repeats', NIGHT, '10-31T01:30', '10-31T00:30', undefined, false],
] as const)('GC-1 when %s', ([, values, now, lastRun, deferredAt, expected]) => {
  expect(due(values, now, lastRun, deferredAt)).toBe(expected);
});

test.for([{ WINDOW: '01:00-01:00' }, { WINDOW: '25:00-01:00' }, { WINDOW: '01:00' }, { TIMEZONE: 'Mars/Olympus' }])(
  '%o is refused',
  (values) => {
    expect(() => due({ ...NIGHT, ...values }, '01-01T00:00', '01-01T00:00')).toThrow(/window|time zone/);
  },
);
