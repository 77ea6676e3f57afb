import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Post, Thread } from '../../server/local/answers.ts';
import { useApi } from '../api.ts';
import { visible } from '../format.ts';
import { Ago } from '../parts/ago.tsx';
import { Badge, Notice, Panel, Pending } from '../parts/page.tsx';
import { href } from '../router.ts';
import { useAction, useDraft } from './action.ts';
import { Controls } from './controls.tsx';
import { Markdown } from './markdown.tsx';
import { Form, TextField } from './parts.tsx';

/** The newest posts are what a reply answers. The rest fold away, but for the issue's own text. */
const RECENT = 4;

export function IssuePanel({ issue }: { issue: number }): VNode {
  const thread = useApi<Thread>(`/local/issues/${issue}`, 1500);
  return (
    <Pending of={thread}>
      {(data) => (
        <>
          <Controls thread={data} reload={thread.reload} />
          <Panel title="Conversation">
            <Posts posts={data.posts} />
            {data.open && <Reply issue={issue} reload={thread.reload} />}
          </Panel>
        </>
      )}
    </Pending>
  );
}

function Posts({ posts }: { posts: readonly Post[] }): VNode {
  // Fixed on arrival, so that nothing folds away while it is being read.
  const [folded, setFolded] = useState(posts.length > RECENT + 2 ? posts.length - RECENT - 1 : 0);
  const [opening, ...rest] = posts;
  return (
    <ol class="local-posts">
      {opening && <PostView post={opening} />}
      {folded > 0 && (
        <li class="local-fold">
          <button type="button" onClick={() => setFolded(0)}>
            Show {folded} earlier comments
          </button>
        </li>
      )}
      {rest.slice(folded).map((post) => (
        <PostView key={post.id} post={post} />
      ))}
    </ol>
  );
}

function PostView({ post }: { post: Post }): VNode {
  const { mine, at, pull, requestsChanges, body } = post;
  const [raw, setRaw] = useState(false);
  const drawn = raw ? <pre>{visible(body)}</pre> : <Markdown text={body} ours={!mine} />;
  return (
    <li class={mine ? 'local-post local-mine' : 'local-post'}>
      <div class="row muted">
        <strong>{mine ? 'You' : 'orchestrator'}</strong>
        {requestsChanges && <Badge tone="warn">requested changes</Badge>}
        {pull && (
          <span>
            on <a href={href(`/issues/${pull}/changes`)}>pull request #{pull}</a>
          </span>
        )}
        <Ago at={at} />
        <button type="button" class="local-source" aria-pressed={raw} onClick={() => setRaw(!raw)}>
          Source
        </button>
      </div>
      {body.trim() ? drawn : <p class="muted">No description.</p>}
    </li>
  );
}

function Reply({ issue, reload }: { issue: number; reload: () => void }): VNode {
  const [body, setBody] = useDraft(`reply.${issue}`);
  const { busy, error, send } = useAction(reload);
  return (
    <Form onSend={() => send(`/issues/${issue}/comments`, { body }, () => setBody(''))}>
      <TextField label="Your reply" required value={body} onInput={setBody} />
      {error && <Notice tone="bad">{error}</Notice>}
      <div class="row">
        <button class="primary" disabled={busy}>
          Reply
        </button>
      </div>
    </Form>
  );
}
