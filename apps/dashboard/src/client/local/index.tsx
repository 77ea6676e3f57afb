import type { Extension } from '../extension.ts';
import { Banner } from './banner.tsx';
import { IssueListPage, ItemPage } from './issue-list.tsx';
import { NewIssueLink, NewIssuePage } from './new-issue.tsx';
import { PullPage } from './pull.tsx';
import { IssuePanel } from './thread.tsx';
import './local.css';

export const local: Extension = {
  tabs: [{ name: 'Issues', path: '/issues' }],
  pages: [
    { path: /^\/issues$/, draw: () => <IssueListPage /> },
    { path: /^\/issues\/new$/, draw: () => <NewIssuePage /> },
    { path: /^\/issues\/(\d+)$/, draw: ([number]) => <ItemPage number={Number(number)} /> },
    { path: /^\/issues\/(\d+)\/changes$/, draw: ([number]) => <PullPage number={Number(number)} /> },
  ],
  Banner,
  BoardActions: NewIssueLink,
  IssuePanel,
};
