import type { VNode } from 'preact';
import type { Project } from '../../server/local/answers.ts';
import { useApi } from '../api.ts';
import { useAction } from './action.ts';
import { Command } from './parts.tsx';

/** Shows for as long as the user's clone and the forge are apart. */
export function Banner(): VNode | null {
  const project = useApi<Project>('/local/project', 2000);
  const { busy, error, send } = useAction(project.reload);
  const standing = project.data?.standing;
  if (!standing || standing.kind === 'in_step') return null;
  return (
    <section class={`notice local-form ${standing.kind === 'failing' ? 'bad' : 'warn'}`} aria-label="Your clone">
      <p role="status" class="local-lines">
        {standing.message}
        {'command' in standing && ' To bring it in, run:'}
      </p>
      {'command' in standing && <Command text={standing.command} />}
      {standing.kind === 'behind' && (
        <div class="row">
          <button type="button" disabled={busy} onClick={() => send('/deliver', {})}>
            Try the fast-forward again
          </button>
          {error}
        </div>
      )}
    </section>
  );
}
