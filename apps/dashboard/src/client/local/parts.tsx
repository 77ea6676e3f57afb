import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { PullSummary } from '../../server/local/answers.ts';
import { Badge } from '../parts/page.tsx';

const PULL_TONES = { open: 'warn', merged: 'good', closed: 'plain' } as const;

export function PullState({ pull }: { pull: PullSummary }): VNode {
  return <Badge tone={PULL_TONES[pull.state]}>{pull.state}</Badge>;
}

export function Command({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState<string>();
  return (
    <div class="local-command">
      <pre>{text}</pre>
      <button type="button" onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(text))}>
        {copied === text ? 'Copied' : 'Copy'}
      </button>
    </div>
  );
}

interface TextProps {
  readonly label: string;
  readonly value: string;
  readonly onInput: (text: string) => void;
  readonly rows?: number;
  readonly required?: boolean;
}

/** Ctrl-Enter sends the form that it is in. */
export function TextField({ label, value, onInput, rows = 3, required }: TextProps): VNode {
  return (
    <label class="field">
      {label}
      <textarea
        rows={rows}
        required={required}
        value={value}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
        }}
      />
    </label>
  );
}

export function Form({ onSend, children }: { onSend: () => void; children: ComponentChildren }): VNode {
  return (
    <form
      class="local-form"
      onSubmit={(event) => {
        event.preventDefault();
        onSend();
      }}
    >
      {children}
    </form>
  );
}
