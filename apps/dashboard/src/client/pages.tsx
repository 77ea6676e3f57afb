import { AnalyticsPage } from './analytics/analytics.tsx';
import { BoardPage } from './board/board.tsx';
import type { Page } from './extension.ts';
import { IssuePage } from './issue/issue.tsx';
import { RunPage } from './runs/run.tsx';
import { RunsPage } from './runs/runs.tsx';

export const PAGES: readonly Page[] = [
  { path: /^\/$/, draw: () => <BoardPage /> },
  {
    path: /^\/issues\/([^/]+\/[^/]+)\/(\d+)$/,
    draw: ([repo = '', issue]) => <IssuePage repo={repo} issue={Number(issue)} />,
  },
  { path: /^\/analytics$/, draw: (_, route) => <AnalyticsPage route={route} /> },
  { path: /^\/runs$/, draw: (_, route) => <RunsPage route={route} /> },
  { path: /^\/runs\/(\w+)$/, draw: ([id = '']) => <RunPage id={id} /> },
];
