import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Loaded } from '../api.ts';
import { counted } from '../format.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'busy' | 'plain';

interface Titled {
  readonly title: string;
  readonly children?: ComponentChildren;
}

/** A page's heading, which also names the browser's tab. Its children are the page's actions. */
export function Heading({
  title,
  tab = title,
  note,
  children,
}: Titled & { tab?: string; note?: ComponentChildren }): VNode {
  useEffect(() => void (document.title = `${tab} · orchestrator`), [tab]);
  return (
    <div class="heading">
      <div>
        <h1>{title}</h1>
        {note && <p class="muted">{note}</p>}
      </div>
      {children && <div class="row">{children}</div>}
    </div>
  );
}

export function Panel({ title, note, children }: Titled & { note?: ComponentChildren }): VNode {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {note && <span class="muted">{note}</span>}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: Titled): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p class="muted">{children}</p>}
    </div>
  );
}

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <p class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </p>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** Draws an answer once it is there, under its error if the latest attempt failed. */
export function Pending<T>({ of, children }: { of: Loaded<T>; children: (data: T) => ComponentChildren }): VNode {
  const { data, error, stale } = of;
  return (
    <div class="stack" aria-busy={stale}>
      {error && (
        <Notice tone="bad">
          {error.status === 401 ? 'The key has changed. Reload the page.' : error.message}
          {data !== undefined && ' What follows may be out of date.'}
        </Notice>
      )}
      {data === undefined ? !error && <p class="empty muted loading">Loading…</p> : children(data)}
    </div>
  );
}

export function Unreadable({ lines }: { lines: number }): VNode | null {
  if (lines === 0) return null;
  return (
    <Notice tone="plain">
      {counted(lines, 'line')} of the file could not be read. The figures leave {lines === 1 ? 'it' : 'them'} out.
    </Notice>
  );
}
