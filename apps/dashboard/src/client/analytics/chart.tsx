import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Analytics, Series } from '../../answers.ts';
import { compact, money, spaced } from '../format.ts';
import { Empty, Panel } from '../parts/page.tsx';
import { plotBars } from './plot.ts';

const [HOUR, DAY] = [3600, 86_400];
const PALETTE = ['hue-1', 'hue-2', 'hue-3', 'hue-4', 'hue-5', 'hue-6'];

interface Props {
  /** Is followed by "per day", or whatever a bar spans. */
  readonly subject: string;
  readonly over: Pick<Analytics['overTime'], 'step' | 'times'>;
  readonly series: readonly Series[];
  readonly isMoney?: boolean;
  /** A class for each series. */
  readonly tones?: readonly string[];
}

/** Its legend has the period's totals, or those of the bar that the pointer or the arrow keys are on. */
export function Chart({ subject, over: { step, times }, series, isMoney = false, tones = PALETTE }: Props): VNode {
  const box = useRef<HTMLDivElement>(null);
  const legend = useRef<HTMLUListElement>(null);
  const [bar, setBar] = useState<number>();
  const isDark = useDarkScheme();
  const title = `${subject} per ${step === HOUR ? 'hour' : step === DAY ? 'day' : 'week'}`;
  const labels = labelsOf(times, step);

  useEffect(() => {
    if (!box.current || !legend.current) return undefined;
    const colours = [...legend.current.querySelectorAll('i')].map((swatch) => getComputedStyle(swatch).backgroundColor);
    const tick = (value: number): string =>
      !isMoney ? compact(value) : value % 1 ? money(value) : `$${compact(value)}`;
    return plotBars(box.current, { labels, series, colours, tick, isWhole: !isMoney, onPoint: setBar });
    // By value, since each refresh brings new arrays that mostly say the same.
  }, [JSON.stringify([times, series]), isDark]);

  if (!series.some(({ values }) => values.some(Boolean))) {
    return (
      <Panel title={title}>
        <Empty title="None in this period" />
      </Panel>
    );
  }
  const move = ({ key }: KeyboardEvent): void => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by) setBar(Math.min(Math.max(0, bar === undefined ? Infinity : bar + by), times.length - 1));
  };
  return (
    <Panel title={title} note={bar === undefined ? undefined : labels[bar]}>
      <div
        ref={box}
        class="plot"
        role="img"
        aria-label={`${title}. The arrow keys go through the bars.`}
        tabIndex={0}
        onKeyDown={move}
        onBlur={() => setBar(undefined)}
      />
      <ul ref={legend} class="legend" aria-live={bar === undefined ? 'off' : 'polite'}>
        {series.map(({ name, values }, place) => (
          <li key={name} class={tones[place % tones.length]}>
            <i /> <span class="muted">{spaced(name)}</span>{' '}
            {(isMoney ? money : compact)(bar === undefined ? values.reduce((a, b) => a + b, 0) : (values[bar] ?? 0))}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function labelsOf(times: readonly number[], step: number): string[] {
  const hour = { weekday: 'short', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
  const day = { month: 'short', day: 'numeric', year: step > DAY ? '2-digit' : undefined } as const;
  const format = new Intl.DateTimeFormat(undefined, step === HOUR ? hour : day);
  // By its noon, a day keeps its name on the other side of a change to summer time.
  return times.map((time) => format.format((time + (step === HOUR ? 0 : DAY / 2)) * 1000));
}

function useDarkScheme(): boolean {
  const [query] = useState(() => matchMedia('(prefers-color-scheme: dark)'));
  const [isDark, setIsDark] = useState(query.matches);
  useEffect(() => {
    const follow = (): void => setIsDark(query.matches);
    query.addEventListener('change', follow);
    return () => query.removeEventListener('change', follow);
  }, [query]);
  return isDark;
}
