import { parsedBy, setting, type Setting, type SweepClock } from '@org/registry';

const MINUTE_MS = 60_000;
const MINUTES_PER_DAY = 1440;
const RETRY_MS = 15 * MINUTE_MS;

/** Minutes after local midnight. The end is excluded, and may be on the next day. */
interface Window {
  readonly start: number;
  readonly end: number;
}

const INTERVAL = setting.seconds('TERMINAL_ARTIFACT_CLEANUP_INTERVAL_SECONDS', 86_400, 'Seconds between cleanups.', 1);

const TIMEZONE = setting.optional(
  {
    name: 'TERMINAL_ARTIFACT_CLEANUP_TIMEZONE',
    meaning: "The window's time zone.",
    fallback: '',
    expects: 'a time zone such as Europe/Berlin',
    schema: parsedBy(clockIn),
  },
  'none',
);

const WINDOW: Setting<Window | undefined> = {
  ...setting.optional(
    {
      name: 'TERMINAL_ARTIFACT_CLEANUP_WINDOW',
      meaning: 'A daily window, `HH:MM-HH:MM`, in which cleanup runs once. It replaces the interval.',
      fallback: '',
      expects: 'two different times, such as 23:00-01:30',
      schema: parsedBy(parseWindow),
    },
    'none',
  ),
  needs: TIMEZONE.name,
};

export const scheduleSettings = [INTERVAL, WINDOW, TIMEZONE];

export function isDue(clock: SweepClock): boolean {
  const { now, lastRun, deferredAt = -Infinity } = clock;
  const [window, zone] = [clock.setting(WINDOW), clock.setting(TIMEZONE)];
  const intervalMs = clock.setting(INTERVAL) * 1000;
  if (!window || !zone) return now - lastRun >= intervalMs && now - deferredAt >= Math.min(intervalMs, RETRY_MS);

  const opened = openingOf(window, zone, now);
  const isThisWindow = (time: number): boolean => Number.isFinite(time) && openingOf(window, zone, time) === opened;
  return opened !== undefined && !isThisWindow(lastRun) && !(isThisWindow(deferredAt) && now - deferredAt < RETRY_MS);
}

/** The local day on which the window that `time` lies in opened, so that a change of the clocks makes no second one. */
function openingOf({ start, end }: Window, zone: Intl.DateTimeFormat, time: number): number | undefined {
  const parts = Object.fromEntries(zone.formatToParts(time).map(({ type, value }) => [type, Number(value)]));
  const { year = 0, month = 1, day = 1, hour = 0, minute = 0 } = parts;
  const sinceOpening = Date.UTC(year, month - 1, day, hour, minute) / MINUTE_MS - start;
  const length = (end - start + MINUTES_PER_DAY) % MINUTES_PER_DAY;
  return sinceOpening % MINUTES_PER_DAY < length ? Math.floor(sinceOpening / MINUTES_PER_DAY) : undefined;
}

function clockIn(timeZone: string): Intl.DateTimeFormat {
  const numeric = { year: 'numeric', month: 'numeric', day: 'numeric', hour: 'numeric', minute: 'numeric' } as const;
  return new Intl.DateTimeFormat('en-US', { timeZone, hourCycle: 'h23', ...numeric });
}

function parseWindow(text: string): Window {
  const times = text.split(/\s*[-–]\s*/).map((time) => /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(time));
  const [start, end] = times.map((time) => (time ? Number(time[1]) * 60 + Number(time[2]) : undefined));
  if (times.length !== 2 || start === undefined || end === undefined || start === end)
    throw new Error('that is no window');
  return { start, end };
}
