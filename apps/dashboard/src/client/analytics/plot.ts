import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { Series } from '../../answers.ts';

const HEIGHT = 190;
const FONT = '11px Inter, system-ui, sans-serif';
const WHOLE_STEPS = Array.from({ length: 15 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();

export interface PlotOptions {
  readonly labels: readonly string[];
  readonly series: readonly Series[];
  /** One for each series. */
  readonly colours: readonly string[];
  readonly tick: (value: number) => string;
  readonly isWhole: boolean;
  readonly onPoint: (bar: number | undefined) => void;
}

/** Draws stacked bars that fill the width of a box. The result takes them away. */
export function plotBars(
  box: HTMLElement,
  { labels, series, colours, tick, isWhole, onPoint }: PlotOptions,
): () => void {
  // A canvas knows no CSS variables, so the box lends two of its colours.
  const { color: ink, borderTopColor: line } = getComputedStyle(box);
  // Each series is drawn from the ground up to its top in the stack, the highest first.
  const tops = series.map((_, last) => labels.map((__, bar) => sum(series.slice(0, last + 1), bar))).reverse();
  const paths = uPlot.paths.bars?.({ size: [0.72, 36] });
  const axis = { stroke: ink, font: FONT, ticks: { show: false } };

  const plot = new uPlot(
    {
      width: box.clientWidth,
      height: HEIGHT,
      padding: [8, 12, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
      hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
      scales: {
        x: { time: false, range: [-0.5, labels.length - 0.5] },
        y: { range: (_, __, most) => [0, most * 1.05 || 1] },
      },
      axes: [
        {
          ...axis,
          size: 26,
          space: 70,
          incrs: [1, 2, 3, 4, 7, 14, ...WHOLE_STEPS.slice(4)],
          grid: { show: false },
          values: (_, bars) => bars.map((bar) => labels[bar] ?? ''),
        },
        {
          ...axis,
          size: 48,
          space: 36,
          ...(isWhole && { incrs: WHOLE_STEPS }),
          grid: { stroke: line, width: 1 },
          values: (_, values) => values.map(tick),
        },
      ],
      series: [{}, ...colours.toReversed().map((fill) => ({ fill, paths, width: 0, points: { show: false } }))],
    },
    [labels.map((_, bar) => bar), ...tops],
    box,
  );
  const resizing = new ResizeObserver(() => plot.setSize({ width: box.clientWidth, height: HEIGHT }));
  resizing.observe(box);
  return () => {
    resizing.disconnect();
    plot.destroy();
  };
}

function sum(series: readonly Series[], bar: number): number {
  return series.reduce((total, { values }) => total + (values[bar] ?? 0), 0);
}
