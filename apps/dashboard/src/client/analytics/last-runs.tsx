import { endingOf, type Ending } from '@org/telemetry/endings';
import type { VNode } from 'preact';
import type { Fields } from '../../answers.ts';
import { listOf, numberOf, textOf, tokensOf } from '../../fields.ts';
import { compact, duration, moment, money, spaced } from '../format.ts';
import { IssueLink } from '../parts/links.tsx';
import { Badge, Panel, type Tone } from '../parts/page.tsx';
import { Table, type Column } from '../parts/table.tsx';

export const ENDED_AS: Readonly<Record<Ending, readonly [string, Tone]>> = {
  ok: ['finished', 'good'],
  error: ['failed', 'bad'],
  timeout: ['timed out', 'bad'],
  stopped: ['stopped', 'plain'],
};

export function Result({ run }: { run: Fields }): VNode {
  const [text, tone] = ENDED_AS[endingOf(run)];
  return <Badge tone={tone}>{text}</Badge>;
}

const COLUMNS: readonly Column<Fields>[] = [
  { name: 'Ended', cell: (run) => moment(textOf(run['ts'])) },
  { name: 'Issue', cell: (run) => <IssueLink repo={textOf(run['repo'])} issue={numberOf(run['issue']) ?? 0} /> },
  { name: 'Stage', cell: (run) => spaced(textOf(run['stage'])) },
  { name: 'Role', cell: (run) => textOf(run['agent_role']) },
  {
    name: 'Backend',
    cell: (run) => (
      <>
        {textOf(run['backend'])} <span class="muted">{listOf(run['models']).map(textOf).join(', ')}</span>
      </>
    ),
  },
  { name: 'Result', cell: (run) => <Result run={run} /> },
  { name: 'Round', kind: 'figure', cell: (run) => textOf(run['review_round']) },
  { name: 'Time', kind: 'figure', cell: (run) => duration(numberOf(run['duration_s'])) },
  { name: 'Tokens', kind: 'figure', cell: (run) => compact(tokensOf(run)) },
  {
    name: 'Cost',
    kind: 'figure',
    cell: (run) => `${run['cost_source'] === 'estimated' ? '≈' : ''}${money(numberOf(run['cost_usd']))}`,
  },
];

export function LastRuns({ runs }: { runs: readonly Fields[] }): VNode | null {
  if (runs.length === 0) return null;
  return (
    <Panel title="Last runs" note={`The newest ${runs.length}`}>
      <Table name="Last runs" columns={COLUMNS} rows={runs} />
    </Panel>
  );
}
