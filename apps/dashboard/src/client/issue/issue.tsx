import type { VNode } from 'preact';
import { local } from '../local/index.tsx';
import { Heading } from '../parts/page.tsx';
import { useSite } from '../site.ts';

export function IssuePage({ repo, issue }: { repo: string; issue: number }): VNode {
  return (
    <>
      <Heading title={`${repo}#${issue}`} />
      {useSite().local && local.IssuePanel && <local.IssuePanel repo={repo} issue={issue} />}
    </>
  );
}
