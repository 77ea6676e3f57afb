import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { PullDetails, Reviewable, Standing } from '../../server/local/answers.ts';
import { useApi } from '../api.ts';
import { visible } from '../format.ts';
import { Heading, Notice, Panel, Pending } from '../parts/page.tsx';
import { href, navigate } from '../router.ts';
import { useAction, useDraft } from './action.ts';
import { Diff } from './diff.tsx';
import { Command, Form, PullState, TextField } from './parts.tsx';

export function PullPage({ number }: { number: number }): VNode {
  const pull = useApi<PullDetails>(`/local/pulls/${number}`, 2000);
  return <Pending of={pull}>{(data) => <Review pull={data} reload={pull.reload} />}</Pending>;
}

function Review({ pull, reload }: { pull: PullDetails; reload: () => void }): VNode {
  const { number, issue, base } = pull;
  // What is merged is what was read, so the page keeps its commit until the person asks for the next.
  const [head, setHead] = useState(pull.head);
  const changes = useApi<Reviewable>(`/local/pulls/${number}/changes?head=${head}`);
  const [merged, setMerged] = useState<Standing>();
  const { busy, error, send } = useAction(reload);
  const isOpen = pull.state === 'open';
  const merge = (): void => {
    if (pull.ready || confirm('The agents have not finished with this pull request. Merge it anyway?'))
      send(`/pulls/${number}/merge`, { head }, setMerged);
  };

  return (
    <>
      {changes.data?.holdsSecret && (
        <Notice tone="bad">
          These changes hold the value of one of your secrets, which this page shows as <code>***</code>. The commits
          have it in full, so read them in your clone before you merge.
        </Notice>
      )}
      <Heading
        title={visible(pull.title)}
        note={
          <>
            <PullState pull={pull} /> Pull request #{number} into {base}
            {issue && ', for '}
            {issue && <a href={href(`/issues/${issue}`)}>issue #{issue}</a>}
          </>
        }
      >
        {isOpen && (
          <button
            type="button"
            class={pull.ready ? 'primary' : undefined}
            disabled={busy || head !== pull.head || !changes.data || changes.stale}
            onClick={merge}
          >
            Merge into {base}
          </button>
        )}
      </Heading>
      {error && <Notice tone="bad">{error}</Notice>}
      {merged?.kind === 'in_step' && <Notice tone="good">Merged. It is on {base} in your clone.</Notice>}
      {head !== pull.head && (
        <Notice tone="warn">
          The pull request has changed since you opened this page.{' '}
          <button type="button" onClick={() => setHead(pull.head)}>
            Show the new changes
          </button>
        </Notice>
      )}
      {isOpen && !pull.ready && (
        <Notice tone="plain">The agents have not finished with it, so it may still change.</Notice>
      )}
      <Pending of={changes}>
        {(data) => !changes.stale && <Diff key={head} pull={number} head={head} changes={data} />}
      </Pending>
      {isOpen && <RequestChanges pull={pull} />}
      {isOpen && (
        <Panel title="Try it in your clone" note={`git switch ${base} takes you back`}>
          <Command text={pull.checkoutCommand} />
        </Panel>
      )}
    </>
  );
}

function RequestChanges({ pull: { number, issue } }: { pull: PullDetails }): VNode {
  const [body, setBody] = useDraft(`review.${number}`);
  const { busy, error, send } = useAction();
  const sent = (): void => {
    setBody('');
    if (issue) navigate(`/issues/${issue}`);
  };
  return (
    <Panel title="Not right yet?">
      <Form onSend={() => send(`/pulls/${number}/reviews`, { body }, sent)}>
        <TextField label="What should change" required value={body} onInput={setBody} />
        {error && <Notice tone="bad">{error}</Notice>}
        <div class="row">
          <button disabled={busy}>Request changes</button>
        </div>
      </Form>
    </Panel>
  );
}
