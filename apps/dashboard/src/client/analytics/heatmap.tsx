import type { VNode } from 'preact';
import { exact } from '../format.ts';
import { Empty, Panel } from '../parts/page.tsx';

const DAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];
const HOURS = Array.from({ length: 24 }, (_, hour) => hour);

export function Heatmap({ week, subject }: { week: readonly number[]; subject: string }): VNode {
  const most = Math.max(...week);
  const nameOf = (hour: number): string => `${DAYS[Math.floor(hour / 24)]} ${String(hour % 24).padStart(2, '0')}:00`;
  const cell = (hour: number): VNode => {
    const count = week[hour] ?? 0;
    const text = `${nameOf(hour)}: ${exact(count)}`;
    return (
      <td key={hour} title={text} aria-label={text} style={{ '--heat': `${count && 12 + (88 * count) / most}%` }} />
    );
  };
  return (
    <Panel
      title={`${subject} by weekday and hour`}
      note={most > 0 && `Busiest: ${nameOf(week.indexOf(most))}, with ${exact(most)}`}
    >
      {most === 0 ? (
        <Empty title="None in this period" />
      ) : (
        <table class="heatmap">
          <tbody>
            {DAYS.map((name, day) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {HOURS.map((hour) => cell(day * 24 + hour))}
              </tr>
            ))}
            <tr aria-hidden="true">
              <th />
              {HOURS.filter((hour) => hour % 3 === 0).map((hour) => (
                <th key={hour} colSpan={3}>
                  {String(hour).padStart(2, '0')}
                </th>
              ))}
            </tr>
          </tbody>
        </table>
      )}
    </Panel>
  );
}
