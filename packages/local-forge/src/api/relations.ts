import * as v from 'valibot';
import { itemOf } from '../model/lookup.ts';
import type { Relation } from '../model/records.ts';
import { Refusal } from '../model/refusal.ts';
import { relate, related } from '../model/relations.ts';
import { issueView } from './issues.ts';
import { paged } from './listing.ts';
import { bodyOf, repositoryRoute, type RepositoryCall, type Route } from './route.ts';

export const relationRoutes: readonly Route[] = [
  ...routesOf('sub_issue', '/issues/{issue_number}/sub_issues', 'sub_issue_id'),
  ...routesOf('blocked_by', '/issues/{issue_number}/dependencies/blocked_by', 'issue_id'),
];

function routesOf(kind: Relation['kind'], path: string, idField: string): Route[] {
  const otherId = v.pipe(
    v.object({ [idField]: v.number() }),
    v.transform((body) => Number(body[idField])),
  );
  return [
    repositoryRoute('GET', path, (call) => {
      checkSupported(call);
      return paged(call, related(call.state, kind, call.number), (other) => issueView(call, itemOf(call.state, other)));
    }),

    repositoryRoute('POST', path, (call) => {
      checkSupported(call);
      return { status: 201, body: issueView(call, relate(call.store, kind, call.number, bodyOf(call, otherId))) };
    }),
  ];
}

function checkSupported({ store }: RepositoryCall): void {
  if (!store.state.settings.hasSubIssues) throw new Refusal(404, 'Not Found');
}
