import { expect, test } from 'vitest';
import { resetTimeIn } from './reset-time.ts';

const NOW = Date.parse('2027-01-02T09:00:00Z');

test.each([
  ['Claude AI usage limit reached|1798888965', '2027-01-02T11:22:45Z'],
  ['resets 11:22am (UTC)', '2027-01-02T11:23Z'],
  ['resets 9am (UTC)', '2027-01-02T09:01Z'],
  ['resets 8:59am (UTC)', '2027-01-03T09:00Z'],
  ['resets 12am (UTC)', '2027-01-03T00:01Z'],
  ['resets 12:30pm (Asia/Kolkata)', '2027-01-03T07:01Z'],
  ['Your limit will reset at 3pm (America/New_York).', '2027-01-02T20:01Z'],
  ['resets Jan 5, 3pm (Europe/Berlin)', '2027-01-05T14:01Z'],
  ['resets Apr 1 at 3pm (Europe/Berlin)', '2027-04-01T13:01Z'],
  ['resets Dec 31, 11pm (UTC)', '2026-12-31T23:01Z'],
  ['or try again in 4 days 2 hours 3 minutes.', '2027-01-06T11:03Z'],
  ['Individual quota reached. Resets in 1h20m9s.', '2027-01-02T10:20:09Z'],
  ['Please retry in 12.5s.', '2027-01-02T09:00:12.500Z'],
])('%j means %s', (notice, time) => {
  expect(resetTimeIn(notice, NOW)).toBe(Date.parse(time));
});

test.each([
  ['try again at 11:22 AM.', '2027-01-02T11:23'],
  ['try again at 9:15 AM.', '2027-01-03T09:16'],
  ['try again at Feb 3rd, 2027 4:05 PM.', '2027-02-03T16:06'],
])('%j means %s, local time', (notice, time) => {
  expect(resetTimeIn(notice, Date.parse('2027-01-02T10:00'))).toBe(Date.parse(time));
});

test.each(['Try again later.', 'resets 3pm (Mars/Olympus)', 'resets Feb 30, 3pm', 'resets 3:75pm'])(
  '%j names no time',
  (notice) => expect(resetTimeIn(notice, NOW)).toBeUndefined(),
);
