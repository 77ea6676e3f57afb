import type { VNode } from 'preact';
import type { Analytics } from '../../answers.ts';
import { useApi } from '../api.ts';
import { capitalised, compact, counted, exact, money, percent, spaced } from '../format.ts';
import { Bars } from '../parts/bars.tsx';
import { Choice, Entry, filterOf, Filters, WidenLink } from '../parts/filters.tsx';
import { Empty, Heading, Notice, Panel, Pending, Unreadable } from '../parts/page.tsx';
import { Stats } from '../parts/stats.tsx';
import { withQuery, type Route } from '../router.ts';
import { useSite } from '../site.ts';
import { Heatmap } from './heatmap.tsx';
import { LastRuns } from './last-runs.tsx';
import { countBar, Reliability } from './reliability.tsx';
import { Skills } from './skills.tsx';
import { costOf, Spend } from './spend.tsx';

/** From one run in this many on, failures and missing prices get a warning. */
const WORRYING = 10;

export function AnalyticsPage({ route }: { route: Route }): VNode {
  const { keeps } = useSite();
  const zone = -60 * new Date().getTimezoneOffset();
  const answer = useApi<Analytics>(withQuery('/analytics', { ...filterOf(route), zone }), 15_000);
  const { choices, file } = answer.data ?? {};
  if (file?.records === 0) {
    return (
      <>
        <Heading title="Analytics" />
        <Unreadable lines={file.unreadable} />
        <Empty title={keeps.analytics ? 'Nothing is recorded yet' : 'Analytics are off'}>
          {keeps.analytics
            ? 'Spend, rework and reliability show here once an issue has been picked up.'
            : 'Unset ANALYTICS_LOG_PATH, or set it to a path, and start the daemon again.'}
        </Empty>
      </>
    );
  }
  return (
    <>
      <Heading title="Analytics" />
      <Filters route={route}>
        <Choice route={route} name="repo" label="Repository" among={choices?.repo} />
        <Choice route={route} name="stage" label="Stage" among={choices?.stage} />
        <Choice route={route} name="event" label="Event" among={choices?.event} />
        <Entry route={route} name="issue" label="Issue" type="number" hint="Any" />
      </Filters>
      <Pending of={answer}>
        {(analytics) =>
          analytics.events.length > 0 ? (
            <Report analytics={analytics} event={route.query.get('event')} />
          ) : (
            <Empty title="No records pass these filters">
              <WidenLink route={route} />
            </Empty>
          )
        }
      </Pending>
    </>
  );
}

function Report({ analytics, event }: { analytics: Analytics; event: string | null }): VNode {
  const { total, file, week, events, skills, lastRuns } = analytics;
  const { runs, failed, unpriced, costUsd, reworkUsd, resolved } = total;
  const seenThrough = runs - total.stopped;
  const share = (some: number): VNode => <strong>{`${percent(some, runs)} of runs`}</strong>;
  return (
    <>
      {runs > 0 && failed * WORRYING >= runs && (
        <Notice tone="bad">
          {share(failed)} failed or timed out ({exact(failed)} of {exact(runs)}). <code>orchestrator doctor</code>{' '}
          checks the agents' logins.
        </Notice>
      )}
      {runs > 0 && unpriced * WORRYING >= runs && (
        <Notice tone="warn">
          {share(unpriced)} have no price ({exact(unpriced)} of {exact(runs)}), so the true spend is higher than shown.
        </Notice>
      )}
      <Unreadable lines={file.unreadable} />
      <Stats
        of={[
          ['Spend', costOf(total), unpriced > 0 ? `plus ${counted(unpriced, 'unpriced run')}` : counted(runs, 'run')],
          ['Tokens', compact(total.tokens), runs > 0 ? `${compact(Math.round(total.tokens / runs))} a run` : undefined],
          ['Resolved', exact(resolved), resolved === 1 ? 'issue done' : 'issues done'],
          ['Cost per resolved issue', money(unpriced === runs ? undefined : costUsd / resolved), 'of all spend'],
          ['Rework', percent(reworkUsd, costUsd), `${money(reworkUsd)} on fixes and rechecks`],
          [
            'Runs succeeded',
            percent(seenThrough - failed, seenThrough),
            `${exact(seenThrough - failed)} of ${exact(seenThrough)}`,
          ],
        ]}
      />
      <h2 class="chapter">Spend</h2>
      <Spend analytics={analytics} />
      <h2 class="chapter">Reliability</h2>
      <Reliability analytics={analytics} />
      <h2 class="chapter">Activity</h2>
      <div class="pair">
        <Heatmap week={week} subject={event ? capitalised(spaced(event)) : 'Runs'} />
        <Panel title="Events">
          <Bars of={events.map(countBar)} ifNone="None" />
        </Panel>
      </div>
      <Skills skills={skills} />
      <LastRuns runs={lastRuns} />
    </>
  );
}
