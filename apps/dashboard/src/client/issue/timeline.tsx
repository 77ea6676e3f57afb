import type { VNode } from 'preact';
import type { History } from '../../answers.ts';
import { textOf } from '../../fields.ts';
import { counted, moment } from '../format.ts';
import { Empty, Panel } from '../parts/page.tsx';
import { useSite } from '../site.ts';
import { tell } from './telling.ts';

export function Timeline({ events, earlier }: Pick<History, 'events' | 'earlier'>): VNode {
  const { keeps } = useSite();
  return (
    <Panel title="Timeline" note={events.length > 1 && 'Newest first'}>
      {events.length === 0 && (
        <Empty title="Nothing is recorded for this issue">
          {keeps.analytics || keeps.audit
            ? 'Stages, runs and parks show here as they happen on this host.'
            : 'ANALYTICS_LOG_PATH is off.'}
        </Empty>
      )}
      <ol class="timeline">
        {events.map((record, place) => {
          const { headline, tone, details } = tell(record);
          const time = textOf(record['ts']);
          return (
            <li key={events.length - place} class={tone}>
              <div>
                <span class="headline">{headline}</span>{' '}
                <span class="facts muted">
                  {details.map((detail) => (
                    <span key={detail}>{detail}</span>
                  ))}
                </span>
              </div>
              <time class="muted" dateTime={time} title={time}>
                {moment(time)}
              </time>
            </li>
          );
        })}
      </ol>
      {earlier > 0 && <p class="muted">{counted(earlier, 'earlier event is', 'earlier events are')} left out.</p>}
    </Panel>
  );
}
