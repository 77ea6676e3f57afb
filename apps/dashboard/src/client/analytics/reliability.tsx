import type { VNode } from 'preact';
import type { Analytics, Count, Group } from '../../answers.ts';
import { counted, duration, exact, percent, spaced } from '../format.ts';
import { Bars, type Bar } from '../parts/bars.tsx';
import { Empty, Panel } from '../parts/page.tsx';
import { Table, type Column } from '../parts/table.tsx';
import { Chart } from './chart.tsx';

const COLUMNS: readonly Column<Group>[] = [
  { name: 'Agent', cell: ({ name }) => spaced(name) },
  { name: 'Runs', kind: 'figure', cell: ({ runs }) => exact(runs) },
  {
    name: 'Succeeded',
    kind: 'figure',
    cell: ({ runs, failed, stopped }) => percent(runs - stopped - failed, runs - stopped),
  },
  { name: 'Timed out', kind: 'figure', cell: ({ timedOut }) => exact(timedOut) },
  { name: 'Mean time', kind: 'figure', cell: ({ runs, seconds }) => duration(seconds / runs) },
];

export function countBar({ name, count }: Count): Bar {
  return { label: spaced(name), size: count, value: exact(count) };
}

export function Reliability({ analytics: { overTime, by, parks, total } }: { analytics: Analytics }): VNode {
  return (
    <div class="pair">
      <Chart subject="Runs" over={overTime} series={overTime.runs} tones={['hue-1', 'hue-bad', 'hue-3', 'hue-6']} />
      <Chart subject="Issues resolved" over={overTime} series={overTime.resolved} tones={['hue-2']} />
      <Panel
        title="By backend and by role"
        note={total.passErrors > 0 && counted(total.passErrors, 'failed pass', 'failed passes')}
      >
        {total.runs === 0 ? (
          <Empty title="No agent has run" />
        ) : (
          <Table name="Reliability" columns={COLUMNS} rows={[...by.backend, ...by.role]} />
        )}
      </Panel>
      <Panel title="Why issues were parked">
        <Bars of={parks.map(countBar)} ifNone="None was parked" />
      </Panel>
    </div>
  );
}
