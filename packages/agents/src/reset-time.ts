import { DateTime, Info } from 'luxon';

const EPOCH = /limit reached\|(\d{10})\b/i;
const DELAY = /(?:resets?|try again|retry) (?:in|after) ((?:\d+(?:\.\d+)? ?[a-z]+(?:,? (?:and )?)?)+)/i;
const CLOCK = new RegExp(
  String.raw`(?:resets?|try again) (?:at |on )?` +
    String.raw`(?:(?<month>[a-z]{3})[a-z]* (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?:(?<year>\d{4}),? )?(?:at )?)?` +
    String.raw`(?<hour>\d{1,2})(?::(?<minute>\d\d))?\s?(?<half>[ap]m)(?: \((?<zone>[^)]+)\))?`,
  'i',
);

const UNIT_MS: Readonly<Record<string, number>> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };

/** When a limit lifts, in epoch milliseconds, going by the words of its notice. */
export function resetTimeIn(notice: string, now: number): number | undefined {
  const epoch = EPOCH.exec(notice)?.[1];
  if (epoch) return Number(epoch) * 1000;
  const delay = DELAY.exec(notice)?.[1];
  if (delay) return now + lengthOf(delay.toLowerCase());
  const clock = CLOCK.exec(notice)?.groups;
  return clock && nextTime(clock, now);
}

function lengthOf(delay: string): number {
  const parts = [...delay.matchAll(/([\d.]+) ?(ms|[a-z])/g)];
  return Math.ceil(parts.reduce((ms, [, amount, unit = '']) => ms + Number(amount) * (UNIT_MS[unit] ?? 1), 0));
}

/** A notice drops the seconds, so the limit may hold to the end of the minute that it names. */
function nextTime(clock: Readonly<Record<string, string | undefined>>, now: number): number | undefined {
  const { month, day, year, hour, minute = '0', half = '', zone } = clock;
  const today = DateTime.fromMillis(now, { zone });
  if (!today.isValid) return undefined;
  const time = { hour: (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0), minute: Number(minute) };
  const end = (date: { year: number; month: number; day: number }): number =>
    DateTime.fromObject({ year: date.year, month: date.month, day: date.day, ...time }, { zone }).toMillis() + 60_000;
  if (!month) return [today, today.plus({ days: 1 })].map(end).find((moment) => moment > now);

  const months = Info.months('short', { locale: 'en-US' }).map((name) => name.toLowerCase());
  const date = { month: months.indexOf(month.toLowerCase()) + 1, day: Number(day) };
  // With no year, the nearest is meant: a date that has just passed is not a year away.
  const years = year ? [Number(year)] : [today.year - 1, today.year, today.year + 1];
  const moments = years.map((candidate) => end({ ...date, year: candidate })).filter(Number.isFinite);
  return moments.toSorted((a, b) => Math.abs(a - now) - Math.abs(b - now))[0];
}
