import type { VNode } from 'preact';
import { hasKey, keepKey } from './api.ts';
import { Heading, Notice } from './parts/page.tsx';

export function Unlock({ onKey }: { onKey: () => void }): VNode {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    keepKey((new FormData(event.target as HTMLFormElement).get('key') as string).trim());
    onKey();
  };
  return (
    <form class="panel narrow stack" onSubmit={submit}>
      <Heading title="Unlock the dashboard" />
      <p class="muted">
        Open the link that <code>orchestrator dashboard --link</code> prints, or the one that the command serving this
        page printed. If you set <code>DASHBOARD_TOKEN</code>, enter it here.
      </p>
      {hasKey() && <Notice tone="bad">That key was not accepted.</Notice>}
      <label class="field">
        Key or token
        <input name="key" type="password" autocomplete="current-password" required />
      </label>
      <button class="primary">Unlock</button>
    </form>
  );
}
