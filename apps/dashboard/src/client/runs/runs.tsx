import type { VNode } from 'preact';
import type { Runs, RunSummary } from '../../answers.ts';
import { useApi } from '../api.ts';
import { compact, exact, moment, money, spaced, visible } from '../format.ts';
import { Choice, Entry, filterOf, Filters, WidenLink } from '../parts/filters.tsx';
import { IssueLink } from '../parts/links.tsx';
import { Badge, Empty, Heading, Panel, Pending, Unreadable } from '../parts/page.tsx';
import { Stats } from '../parts/stats.tsx';
import { Table, type Column } from '../parts/table.tsx';
import { href, withQuery, type Route } from '../router.ts';
import { useSite } from '../site.ts';

const COLUMNS: readonly Column<RunSummary>[] = [
  { name: 'Run', cell: ({ id, ts }) => <a href={href(`/runs/${id}`)}>{moment(ts)}</a> },
  { name: 'Issue', cell: ({ repo, issue }) => <IssueLink repo={repo} issue={issue} /> },
  { name: 'Stage', cell: ({ stage }) => spaced(stage) },
  { name: 'Agent', cell: ({ role, backend }) => `${role} (${backend})` },
  {
    name: 'Last message',
    kind: 'prose',
    cell: ({ opening, failed }) => (
      <>
        {failed && <Badge tone="bad">failed</Badge>} <span class="muted">{visible(opening)}</span>
      </>
    ),
  },
  { name: 'Steps', kind: 'figure', cell: ({ steps }) => exact(steps) },
  { name: 'Tokens', kind: 'figure', cell: ({ tokens }) => compact(tokens) },
  { name: 'Cost', kind: 'figure', cell: ({ costUsd }) => money(costUsd) },
];

export function RunsPage({ route }: { route: Route }): VNode {
  const { keeps } = useSite();
  const answer = useApi<Runs>(withQuery('/runs', filterOf(route)), 15_000);
  const { choices, file } = answer.data ?? {};
  const heading = <Heading title="Runs" note="What each agent was asked, did and answered" />;
  if (file?.records === 0) {
    return (
      <>
        {heading}
        <Unreadable lines={file.unreadable} />
        {keeps.trajectories ? (
          <Empty title="No run is recorded yet">Each shows here when it has ended.</Empty>
        ) : (
          <Empty title="Runs are not being recorded">
            They hold prompts and code, so they are kept only if you ask. Set <code>TRAJECTORY_LOG_PATH=on</code> and
            start the daemon again.
          </Empty>
        )}
      </>
    );
  }
  return (
    <>
      {heading}
      <Filters route={route}>
        <Choice route={route} name="repo" label="Repository" among={choices?.repo} />
        <Choice route={route} name="stage" label="Stage" among={choices?.stage} />
        <Choice route={route} name="role" label="Role" among={choices?.role} />
        <Choice route={route} name="backend" label="Backend" among={choices?.backend} />
        <Entry route={route} name="issue" label="Issue" type="number" hint="Any" />
        <Entry route={route} name="text" label="Search" type="search" hint="Prompts, steps and answers" />
      </Filters>
      <Pending of={answer}>{(runs) => <Found runs={runs} route={route} />}</Pending>
    </>
  );
}

function Found({ runs: { total, latest, file }, route }: { runs: Runs; route: Route }): VNode {
  if (total.runs === 0) {
    return (
      <Empty title="No runs pass these filters">
        <WidenLink route={route} />
      </Empty>
    );
  }
  return (
    <>
      <Unreadable lines={file.unreadable} />
      <Stats
        of={[
          ['Runs', exact(total.runs)],
          ['Tool calls', exact(total.toolCalls)],
          ['Tokens', compact(total.tokens)],
          ['Known cost', money(total.costUsd)],
        ]}
      />
      <Panel
        title="Latest runs"
        note={total.runs > latest.length && `The newest ${latest.length} of ${exact(total.runs)}`}
      >
        <Table name="Latest runs" columns={COLUMNS} rows={latest} />
      </Panel>
    </>
  );
}
