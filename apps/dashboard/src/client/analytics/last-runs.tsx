import type { VNode } from 'preact';
import type { Fields } from '../../answers.ts';
import { hasFailed, listOf, numberOf, textOf, tokensOf } from '../../fields.ts';
import { compact, duration, moment, money, spaced } from '../format.ts';
import { IssueLink } from '../parts/links.tsx';
import { Badge, Panel } from '../parts/page.tsx';
import { Table, type Column } from '../parts/table.tsx';

export function Result({ run }: { run: Fields }): VNode {
  if (!hasFailed(run)) return <Badge tone="good">ok</Badge>;
  return <Badge tone="bad">{run['timed_out'] ? 'timed out' : `exit ${textOf(run['exit_code'])}`}</Badge>;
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
