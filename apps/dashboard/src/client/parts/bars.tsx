import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Empty } from './page.tsx';

const AT_FIRST = 10;

export interface Bar {
  readonly label: ComponentChildren;
  readonly size: number;
  readonly value: string;
  readonly note?: string;
}

/** A ranking. `whole` is the size that fills the width, by default the largest. */
export function Bars({ of, whole, ifNone }: { of: readonly Bar[]; whole?: number; ifNone: string }): VNode {
  const [showsAll, setShowsAll] = useState(false);
  if (of.length === 0) return <Empty title={ifNone} />;
  const full = (whole ?? Math.max(...of.map(({ size }) => size))) || 1;
  return (
    <ul class="bars">
      {of.slice(0, showsAll ? undefined : AT_FIRST).map(({ label, size, value, note }, place) => (
        <li key={place}>
          <span class="clipped">{label}</span>
          <span class="muted">{note}</span>
          <span class="figure">{value}</span>
          <span class="track">
            <span style={{ width: `${(100 * size) / full}%` }} />
          </span>
        </li>
      ))}
      {of.length > AT_FIRST && (
        <li>
          <button class="link" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? 'Show fewer' : `Show all ${of.length}`}
          </button>
        </li>
      )}
    </ul>
  );
}
