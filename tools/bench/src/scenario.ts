import type { LoggedRequest } from '@org/local-forge';

export interface Figure {
  readonly name: string;
  readonly value: number;
  readonly unit?: string;
  /** The most that it should be. */
  readonly target?: number;
  /** What chipping-orchestrator 0.10.1 measured. */
  readonly reference?: number | string;
}

export type Goal = Pick<Figure, 'target' | 'reference'>;

export interface Result {
  readonly figures: readonly Figure[];
  /** The requests that the figures count. */
  readonly requests?: readonly LoggedRequest[];
}

export interface RunOptions {
  /** The length of the simulated day. */
  readonly hours: number;
  /** The fleet's load: its issues, each host's slots, and the seconds that each agent takes. */
  readonly issues: number;
  readonly slots: number;
  readonly wait: number;
}

export interface Scenario {
  /** Selects it on the command line. */
  readonly name: string;
  readonly title: string;
  /** Leaves it out of a run of everything. */
  readonly onlyByName?: boolean;
  /** Throws if the product did not do the work that is being measured. */
  run(options: RunOptions): Promise<Result>;
}

export function misses({ value, target = Infinity }: Figure): boolean {
  return !(value <= target);
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}
