const dollars = (digits: number): Intl.NumberFormat =>
  new Intl.NumberFormat('en-US', {
    style: 'currency',
    currency: 'USD',
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
const [CENTS, DOLLARS] = [dollars(2), dollars(0)];
const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });
const MOMENT = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
});

/** Stands where there is no figure, which is not the same as 0. */
export const NONE = '–';

export function money(usd: number | undefined): string {
  if (usd === undefined || !Number.isFinite(usd)) return NONE;
  if (usd > 0 && usd < 0.005) return '<$0.01';
  return (usd >= 1000 ? DOLLARS : CENTS).format(usd);
}

export function compact(count: number): string {
  return COMPACT.format(count);
}

export function exact(count: number): string {
  return count.toLocaleString('en-US');
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${exact(count)} ${count === 1 ? noun : plural}`;
}

/** Never rounds a few to none, or most to all. */
export function percent(part: number, whole: number): string {
  if (whole === 0) return NONE;
  const share = Math.round((100 * part) / whole);
  return share === 0 && part > 0 ? '<1%' : share === 100 && part < whole ? '>99%' : `${share}%`;
}

export function duration(seconds: number | undefined): string {
  if (seconds === undefined || !Number.isFinite(seconds)) return NONE;
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
}

export function moment(time: string): string {
  return Number.isNaN(Date.parse(time)) ? NONE : MOMENT.format(new Date(time));
}

/** `in_review` as "in review". */
export function spaced(name: string): string {
  return name.replaceAll('_', ' ') || 'unknown';
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Drops a terminal's colours, and marks the characters that would hide or reorder what follows them. */
export function visible(text: string): string {
  return text
    .replaceAll(/[^\P{Cc}\n\t]\[[\d;?]*[A-Za-z]|\r(?=\n)/gu, '')
    .replaceAll(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\uFFFD');
}
