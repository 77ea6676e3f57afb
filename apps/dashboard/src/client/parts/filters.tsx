import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { spaced } from '../format.ts';
import { href, navigate, type Query, type Route } from '../router.ts';

const PERIODS = {
  '24h': 'Last 24 hours',
  '7d': 'Last 7 days',
  '30d': 'Last 30 days',
  '90d': 'Last 90 days',
  all: 'All time',
  dates: 'Between dates',
};
const USUAL_PERIOD = '30d';
const INPUTS = { date: { type: 'date' }, number: { type: 'number', min: 1 }, search: { type: 'search' } } as const;

/** The address's filters as the server takes them. Periods start on the hour or at midnight, so they hold still. */
export function filterOf({ query }: Route): Query {
  const { period = USUAL_PERIOD, since, until, ...others } = Object.fromEntries(query);
  const seconds = (time: number): number | undefined =>
    Number.isNaN(time) ? undefined : Math.min(Math.max(0, time / 1000), 2 ** 32);
  const midnight = (day: Date, daysOn: number): number | undefined =>
    seconds(new Date(day.getFullYear(), day.getMonth(), day.getDate() + daysOn).getTime());
  const now = new Date();
  if (period === 'dates') {
    return { ...others, from: midnight(new Date(`${since}T00:00`), 0), to: midnight(new Date(`${until}T00:00`), 1) };
  }
  if (period === '24h') return { ...others, from: seconds(now.setHours(now.getHours() - 23, 0, 0, 0)) };
  return { ...others, from: midnight(now, 1 - parseInt(period)) };
}

function choose(route: Route, changes: Query): void {
  navigate(route.path, { ...Object.fromEntries(route.query), ...changes });
}

interface Control {
  readonly route: Route;
  readonly name: string;
  readonly label: string;
}

/** Every choice is kept in the address, so a view can be bookmarked and the back button undoes a change. */
export function Filters({ route, children }: { route: Route; children: ComponentChildren }): VNode {
  const period = route.query.get('period') ?? USUAL_PERIOD;
  return (
    <div class="filters" role="search">
      <label class="field">
        Period
        <select value={period} onChange={({ currentTarget }) => choose(route, { period: currentTarget.value })}>
          {Object.entries(PERIODS).map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      </label>
      {period === 'dates' && <Entry route={route} name="since" label="From" type="date" />}
      {period === 'dates' && <Entry route={route} name="until" label="To" type="date" />}
      {children}
      {route.query.size > 0 && (
        <a class="clear" href={href(route.path)}>
          Clear filters
        </a>
      )}
    </div>
  );
}

export function Choice({ route, name, label, among = [] }: Control & { among?: readonly string[] }): VNode {
  const chosen = route.query.get(name) ?? '';
  return (
    <label class="field">
      {label}
      <select value={chosen} onChange={({ currentTarget }) => choose(route, { [name]: currentTarget.value })}>
        <option value="">All</option>
        {[...new Set([...among, chosen])].filter(Boolean).map((value) => (
          <option key={value} value={value}>
            {name === 'repo' ? value : spaced(value)}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Takes effect on Enter or on leaving it. Until then a refresh of the page leaves what is typed alone. */
export function Entry({
  route,
  name,
  label,
  type,
  hint,
}: Control & { type: keyof typeof INPUTS; hint?: string }): VNode {
  const input = useRef<HTMLInputElement>(null);
  const chosen = route.query.get(name) ?? '';
  useEffect(() => {
    if (input.current && input.current.value !== chosen) input.current.value = chosen;
  }, [chosen]);
  return (
    <label class={`field ${type}`}>
      {label}
      <input
        ref={input}
        {...INPUTS[type]}
        placeholder={hint}
        onChange={({ currentTarget }) => choose(route, { [name]: currentTarget.value.trim() })}
      />
    </label>
  );
}

/** For a page whose file has records, none of which pass. */
export function WidenLink({ route }: { route: Route }): VNode {
  return <a href={href(route.path, { period: 'all' })}>Show everything</a>;
}
