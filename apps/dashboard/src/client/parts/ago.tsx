import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { duration, moment } from '../format.ts';

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

function useSecondsSince(time: string, everyMs: number): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return (Date.now() - Date.parse(time)) / 1000;
}

export function Ago({ at }: { at: string }): VNode {
  const seconds = useSecondsSince(at, 30_000);
  const unit = UNITS.find(([, length]) => seconds >= length);
  return (
    <time dateTime={at} title={moment(at)}>
      {unit ? `${Math.floor(seconds / unit[1])}${unit[0]} ago` : 'just now'}
    </time>
  );
}

export function Stopwatch({ since }: { since: string }): VNode {
  return <span class="figure">{duration(useSecondsSince(since, 1000))}</span>;
}
