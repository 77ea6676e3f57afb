import type { ComponentChildren, VNode } from 'preact';
import type { Analytics, Group, Tally } from '../../answers.ts';
import { counted, money, NONE, spaced, visible } from '../format.ts';
import { Bars, type Bar } from '../parts/bars.tsx';
import { IssueLink } from '../parts/links.tsx';
import { Panel } from '../parts/page.tsx';
import { Chart } from './chart.tsx';

const NO_RUNS = 'No agent has run';

/** What is known of a cost. With no priced run it is unknown, not nothing. */
export function costOf({ costUsd, runs, unpriced }: Tally): string {
  return runs > 0 && unpriced === runs ? NONE : money(costUsd);
}

function barOf(label: ComponentChildren, tally: Tally): Bar {
  return { label, size: tally.costUsd, value: costOf(tally), note: counted(tally.runs, 'run') };
}

export function CostBars({ of, label = spaced }: { of: readonly Group[]; label?: (name: string) => string }): VNode {
  return <Bars of={of.map((group) => barOf(label(group.name), group))} ifNone={NO_RUNS} />;
}

export function Spend({ analytics: { overTime, by, costliest } }: { analytics: Analytics }): VNode {
  const issues = costliest.map(({ repo, issue, title, ...tally }) =>
    barOf(
      <>
        <IssueLink repo={repo} issue={issue} /> {title && visible(title)}
      </>,
      tally,
    ),
  );
  return (
    <>
      <div class="pair">
        <Chart subject="Spend" over={overTime} series={overTime.cost} isMoney />
        <Chart subject="Tokens" over={overTime} series={overTime.tokens} />
      </div>
      <div class="pair">
        <div class="pair">
          <Panel title="Cost by stage">
            <CostBars of={by.stage} />
          </Panel>
          <Panel title="Cost by review round">
            <CostBars of={by.round} label={(round) => `round ${round}`} />
          </Panel>
          <Panel title="Cost by repository">
            <CostBars of={by.repo} label={(repo) => repo} />
          </Panel>
          <Panel title="Cost by backend">
            <CostBars of={by.backend} />
          </Panel>
        </div>
        <Panel title="Costliest issues">
          <Bars of={issues} ifNone={NO_RUNS} />
        </Panel>
      </div>
    </>
  );
}
