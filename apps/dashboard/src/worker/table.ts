type Column = Uint32Array | Float64Array;

const FIRST_ROWS = 1024;

/** Rows of numbers, kept by column and outside the garbage collector's heap. */
export class Table<Whole extends string, Real extends string> {
  rows = 0;
  /** Replaced as the table grows. */
  columns: Record<Whole, Uint32Array> & Record<Real, Float64Array>;
  #room = FIRST_ROWS;

  constructor(
    private readonly whole: readonly Whole[],
    private readonly real: readonly Real[],
  ) {
    this.columns = this.#allocate();
  }

  /** Makes room for a row, and gives its number. */
  add(): number {
    if (this.rows === this.#room) {
      const old: Record<string, Column> = this.columns;
      this.#room *= 2;
      this.columns = this.#allocate();
      for (const [name, column] of Object.entries<Column>(this.columns)) column.set(old[name] ?? []);
    }
    return this.rows++;
  }

  #allocate(): this['columns'] {
    return Object.fromEntries<Column>([
      ...this.whole.map((name) => [name, new Uint32Array(this.#room)] as const),
      ...this.real.map((name) => [name, new Float64Array(this.#room)] as const),
    ]) as this['columns'];
  }
}

/** The entries of an array with gaps. */
export function present<T>(sparse: readonly T[]): [number, T][] {
  return Object.entries(sparse).map(([place, item]) => [Number(place), item]);
}
