import { BoardPage } from './board/board.tsx';
import type { Page } from './extension.ts';
import { IssuePage } from './issue/issue.tsx';

export const PAGES: readonly Page[] = [
  { path: /^\/$/, draw: () => <BoardPage /> },
  {
    path: /^\/issues\/([^/]+\/[^/]+)\/(\d+)$/,
    draw: ([repo = '', issue]) => <IssuePage repo={repo} issue={Number(issue)} />,
  },
];
