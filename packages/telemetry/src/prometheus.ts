import { Counter, Gauge, Registry } from 'prom-client';

export type Labels = Readonly<Record<string, string>>;

/** One whose name ends in `_total` is a counter, and any other a gauge. Samples with the same labels add up. */
export interface Series {
  readonly name: string;
  readonly help: string;
  readonly samples: readonly (readonly [Labels, number])[];
}

/** The series in Prometheus's text format. */
export function exposition(all: readonly Series[]): Promise<string> {
  const registry = new Registry();
  for (const { name, help, samples } of all.filter((series) => series.samples.length > 0)) {
    const options = { name, help, labelNames: Object.keys(samples[0]?.[0] ?? {}), registers: [registry] };
    const metric = name.endsWith('_total') ? new Counter(options) : new Gauge(options);
    for (const [labels, value] of samples) metric.inc(labels, value);
  }
  return registry.metrics();
}
