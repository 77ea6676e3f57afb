import type { VNode } from 'preact';
import type { BoardAnswer } from '../../answers.ts';
import { useApi } from '../api.ts';
import { local } from '../local/index.tsx';
import { Heading, Pending } from '../parts/page.tsx';
import { href, issuePath } from '../router.ts';
import { useSite } from '../site.ts';

export function BoardPage(): VNode {
  const board = useApi<BoardAnswer>('/board', 2000);
  return (
    <>
      <Heading title="Board">{useSite().local && local.BoardActions && <local.BoardActions />}</Heading>
      <Pending of={board}>
        {({ cards }) => cards.map(({ repo, issue, title }) => <a href={href(issuePath(repo, issue))}>{title}</a>)}
      </Pending>
    </>
  );
}
