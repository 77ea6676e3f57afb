import type { VNode } from 'preact';

type Stat = readonly [name: string, value: string, note?: string];

export function Stats({ of }: { of: readonly Stat[] }): VNode {
  return (
    <dl class="stats">
      {of.map(([name, value, note]) => (
        <div key={name} role="group" aria-label={name}>
          <dt>{name}</dt>
          <dd class="value">{value}</dd>
          {note && <dd class="muted">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}
