import type { ComponentChildren, VNode } from 'preact';

export interface Column<Row> {
  readonly name: string;
  readonly cell: (row: Row) => ComponentChildren;
  /** A `figure` is set to the right, and `prose` takes the room that is left. */
  readonly kind?: 'figure' | 'prose';
}

interface Props<Row> {
  readonly name: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
}

/** It scrolls by itself, so it can take the keyboard's focus. */
export function Table<Row>({ name, columns, rows }: Props<Row>): VNode {
  return (
    <div class="table" tabIndex={0} role="group" aria-label={`${name}, a table`}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.name} scope="col" class={column.kind}>
                {column.name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, place) => (
            <tr key={place}>
              {columns.map((column) => (
                <td key={column.name} class={column.kind}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
