import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Thread } from '../../server/local/answers.ts';
import { Badge, Notice } from '../parts/page.tsx';
import { href } from '../router.ts';
import { useAction } from './action.ts';
import { Form } from './parts.tsx';

const HOLDS = ['paused', 'backlog'];

/** What can be done to an issue, besides replying. */
export function Controls({ thread, reload }: { thread: Thread; reload: () => void }): VNode {
  const { number, open, labels, knownLabels, pull } = thread;
  const { busy, error, send } = useAction(reload);
  const [picked, setPicked] = useState('');
  const label = (name: string, on: boolean): void =>
    send(`/issues/${number}/labels`, { name, on }, () => setPicked(''));
  const hold = HOLDS.find((name) => labels.includes(name));
  const close = (): void => {
    const also = pull?.state === 'open' ? ' and its pull request, with nothing merged' : '';
    if (confirm(`Close #${number}${also}? It cannot be opened again.`)) send(`/issues/${number}/close`, {});
  };

  return (
    <section class="panel local-form" aria-label="Actions">
      <div class="local-spread">
        <div class="row">
          {pull && (
            <a
              class={open && labels.includes('in_review') ? 'button primary' : 'button'}
              href={href(`/issues/${pull.number}/changes`)}
            >
              {pull.state === 'open' ? 'Review the changes' : 'See the changes'}
            </a>
          )}
          {open ? (
            <>
              <button type="button" disabled={busy} onClick={() => label(hold ?? 'paused', !hold)}>
                {hold ? 'Resume' : 'Pause'}
              </button>
              <button type="button" disabled={busy} onClick={close}>
                Close
              </button>
            </>
          ) : (
            <span class="muted">This issue is closed.</span>
          )}
        </div>
        <div class="row">
          {labels.map((name) => (
            <Badge key={name} tone="plain">
              {name}
              {open && (
                <button
                  type="button"
                  class="local-remove"
                  aria-label={`Remove ${name}`}
                  onClick={() => label(name, false)}
                >
                  ×
                </button>
              )}
            </Badge>
          ))}
          {open && (
            <Form onSend={() => label(picked, true)}>
              <div class="row">
                <select aria-label="Label" value={picked} onChange={(event) => setPicked(event.currentTarget.value)}>
                  <option value="">Label…</option>
                  {knownLabels
                    .filter((name) => !labels.includes(name))
                    .map((name) => (
                      <option key={name}>{name}</option>
                    ))}
                </select>
                <button disabled={busy || !picked}>Add</button>
              </div>
            </Form>
          )}
        </div>
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
    </section>
  );
}
