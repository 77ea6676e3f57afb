import type { ComponentChildren, VNode } from 'preact';
import { href, issuePath } from '../router.ts';
import { useSite } from '../site.ts';

interface Subject {
  readonly repo: string;
  readonly issue: number;
  readonly children?: ComponentChildren;
}

export function IssueLink({ repo, issue, children }: Subject): VNode {
  return <a href={href(issuePath(repo, issue))}>{children ?? `${repo}#${issue}`}</a>;
}

/** An issue and its pull request on GitHub. In local mode there is neither. */
export function ForgeLinks({ repo, issue, pull, look }: Subject & { pull?: number; look?: string }): VNode | null {
  const { forgeUrl } = useSite();
  if (!forgeUrl) return null;
  const link = (path: string, text: string): VNode => (
    <a class={look} href={`${forgeUrl}/${encodeURI(repo)}/${path}`} target="_blank" rel="noreferrer">
      {text}&nbsp;<span aria-hidden="true">↗</span>
    </a>
  );
  return (
    <>
      {link(`issues/${issue}`, 'Issue on GitHub')}
      {pull !== undefined && link(`pull/${pull}`, `Pull request #${pull}`)}
    </>
  );
}
