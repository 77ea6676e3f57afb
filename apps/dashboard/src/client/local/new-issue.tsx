import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Project } from '../../server/local/answers.ts';
import { useApi } from '../api.ts';
import { Heading, Notice } from '../parts/page.tsx';
import { href, navigate } from '../router.ts';
import { useAction, useDraft } from './action.ts';
import { Form, TextField } from './parts.tsx';

const KINDS = [
  { label: '', name: 'Change', meaning: 'Agents implement and review it. You merge.' },
  { label: 'question', name: 'Question', meaning: 'An agent reads the code and answers. Nothing is changed.' },
  { label: 'discussion', name: 'Discussion', meaning: 'An agent works out a plan with you.' },
  { label: 'backlog', name: 'For later', meaning: 'Nothing starts until you resume it.' },
];

export function NewIssueLink(): VNode {
  return (
    <a class="button primary" href={href('/issues/new')}>
      New issue
    </a>
  );
}

export function NewIssuePage(): VNode {
  const project = useApi<Project>('/local/project').data;
  const [title, setTitle] = useDraft('title');
  const [body, setBody] = useDraft('body');
  const [kind, setKind] = useDraft('kind');
  const { busy, error, send } = useAction();
  const first = useRef<HTMLInputElement>(null);
  // After the app has moved the focus to the top of the page.
  useEffect(() => void setTimeout(() => first.current?.focus()), []);
  const file = (): void =>
    send<{ number: number }>('/issues', { title, body, labels: kind ? [kind] : [] }, ({ number }) => {
      for (const set of [setTitle, setBody, setKind]) set('');
      navigate(`/issues/${number}`);
    });

  return (
    <div class="stack local-column">
      <Heading
        title="New issue"
        note={project && `Agents see what is committed on ${project.branch} in ${project.clone}.`}
      />
      <div class="panel">
        <Form onSend={file}>
          <label class="field">
            Title
            <input ref={first} required value={title} onInput={(event) => setTitle(event.currentTarget.value)} />
          </label>
          <TextField label="Description" rows={10} value={body} onInput={setBody} />
          <fieldset class="local-kinds">
            <legend class="field">Kind</legend>
            {KINDS.map(({ label, name, meaning }) => (
              <label key={label}>
                <input type="radio" name="kind" checked={kind === label} onChange={() => setKind(label)} />
                <span>
                  <strong>{name}</strong> <span class="muted">{meaning}</span>
                </span>
              </label>
            ))}
          </fieldset>
          {error && <Notice tone="bad">{error}</Notice>}
          <div class="row">
            <button class="primary" disabled={busy}>
              File the issue
            </button>
          </div>
        </Form>
      </div>
    </div>
  );
}
