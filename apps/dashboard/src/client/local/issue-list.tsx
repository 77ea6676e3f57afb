import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { IssueSummary, Project } from '../../server/local/answers.ts';
import { useApi } from '../api.ts';
import { visible } from '../format.ts';
import { Ago } from '../parts/ago.tsx';
import { Badge, Empty, Heading, Panel, Pending } from '../parts/page.tsx';
import { href, issuePath } from '../router.ts';
import { NewIssueLink } from './new-issue.tsx';

const PAGE = 50;

export function IssueListPage(): VNode {
  const project = useApi<Project>('/local/project').data;
  const issues = useApi<IssueSummary[]>('/local/issues', 3000);
  return (
    <>
      <Heading title="Issues" note={project && `${project.branch} in ${project.clone}`}>
        <NewIssueLink />
      </Heading>
      <Pending of={issues}>
        {(all) =>
          all.length === 0 ? (
            <Empty title="No issues yet">Describe a change or ask a question, and an agent takes it up.</Empty>
          ) : (
            <>
              <Group title="Open" issues={all.filter(({ open }) => open)} />
              <Group title="Closed" issues={all.filter(({ open }) => !open)} />
            </>
          )
        }
      </Pending>
    </>
  );
}

function Group({ title, issues }: { title: string; issues: readonly IssueSummary[] }): VNode | null {
  const [shown, setShown] = useState(PAGE);
  if (issues.length === 0) return null;
  return (
    <Panel title={title} note={issues.length}>
      <ul class="local-issues">
        {issues.slice(0, shown).map(({ number, title: name, labels, updatedAt, pull }) => (
          <li key={number}>
            <a href={href(`/issues/${number}`)}>
              <span class="muted">#{number}</span> {visible(name)}
            </a>
            <span class="row muted">
              {labels.map((label) => (
                <Badge key={label} tone={label === 'done' ? 'good' : 'plain'}>
                  {label}
                </Badge>
              ))}
              {pull && <a href={href(`/issues/${pull.number}/changes`)}>Changes</a>}
              <Ago at={updatedAt} />
            </span>
          </li>
        ))}
      </ul>
      {issues.length > shown && (
        <button type="button" onClick={() => setShown(shown + PAGE)}>
          Show more
        </button>
      )}
    </Panel>
  );
}

/** Issues and pull requests share their numbers, so `#12` is looked up before it leads to either's page. */
export function ItemPage({ number }: { number: number }): VNode {
  const item = useApi<{ repo: string; isPull: boolean }>(`/local/items/${number}`);
  const { data } = item;
  useEffect(() => {
    if (data) location.replace(href(data.isPull ? `/issues/${number}/changes` : issuePath(data.repo, number)));
  }, [data, number]);
  return <Pending of={item}>{() => null}</Pending>;
}
