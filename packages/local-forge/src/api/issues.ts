import * as v from 'valibot';
import { editItem } from '../model/items.ts';
import { checkNames, createIssue, replaceLabels } from '../model/labels.ts';
import { isPull, itemOf, rowsOn } from '../model/lookup.ts';
import { sameName, type Issue, type IssueEvent } from '../model/records.ts';
import { association, fill, identity, links } from './fields.ts';
import { labelNames, labelView } from './labels.ts';
import { inState, paged, sorted, updatedSince } from './listing.ts';
import { bodyOf, repositoryRoute, type RepositoryCall, type Route } from './route.ts';
import { userView } from './users.ts';

export const newItemFields = { title: v.string(), body: v.nullish(v.string()) };
export const itemEditFields = {
  title: v.optional(v.string()),
  body: v.nullish(v.string()),
  state: v.optional(v.picklist(['open', 'closed'])),
};
const newIssue = v.object({ ...newItemFields, labels: v.optional(labelNames) });
const issueEdit = v.object({
  ...itemEditFields,
  state_reason: v.nullish(v.picklist(['completed', 'not_planned', 'duplicate', 'reopened'])),
  labels: v.optional(labelNames),
});

export const issueRoutes: readonly Route[] = [
  repositoryRoute('GET', '/issues', (call) => {
    const wanted = call.location.searchParams.get('labels')?.split(',').filter(Boolean) ?? [];
    const items = inState(call, updatedSince(call, call.state.items)).filter((item) =>
      wanted.every((name) => item.labels.some((label) => sameName(label, name.trim()))),
    );
    return paged(call, sorted(call, items, 'desc'), (item) => issueView(call, item), { cursors: true });
  }),

  repositoryRoute('POST', '/issues', (call) => ({
    status: 201,
    body: issueView(call, createIssue(call.store, call.login, bodyOf(call, newIssue))),
  })),

  repositoryRoute('GET', '/issues/{issue_number}', (call) => ({
    body: issueView(call, itemOf(call.state, call.number)),
  })),

  repositoryRoute('PATCH', '/issues/{issue_number}', (call) => {
    const { labels, state_reason, ...edit } = bodyOf(call, issueEdit);
    checkNames(labels ?? []);
    const item = editItem(call.store, call.login, call.number, { ...edit, stateReason: state_reason });
    if (labels) replaceLabels(call.store, call.login, call.number, labels);
    return { body: issueView(call, item) };
  }),

  repositoryRoute('GET', '/issues/{issue_number}/events', (call) =>
    paged(call, rowsOn(call.state, call.number, call.state.events), (event) => eventView(call, event)),
  ),
];

/** The fields that an issue and a pull request have in common. */
export function itemView(call: RepositoryCall, item: Issue): object {
  return {
    number: item.number,
    title: item.title,
    body: item.body || null,
    state: item.state,
    user: userView(call, item.author),
    author_association: association(item.author),
    labels: item.labels.map((name) => labelView(call, name)),
    html_url: pageOf(call, item),
    comments_url: `${call.api}/issues/${item.number}/comments`,
    locked: item.locked,
    assignees: [],
    ...fill('assignee milestone active_lock_reason', null),
    created_at: item.createdAt,
    updated_at: item.updatedAt,
    closed_at: item.closedAt,
  };
}

export function pageOf({ html }: RepositoryCall, item: Issue): string {
  return `${html}/${isPull(item) ? 'pull' : 'issues'}/${item.number}`;
}

export function issueView(call: RepositoryCall, item: Issue): object {
  const url = `${call.api}/issues/${item.number}`;
  const page = pageOf(call, item);
  return {
    ...identity('I', item.id),
    ...itemView(call, item),
    url,
    repository_url: call.api,
    ...links(url, 'labels events'),
    comments: call.state.comments.filter((comment) => comment.number === item.number).length,
    state_reason: item.stateReason,
    closed_by: userView(call, item.closedBy),
    ...(isPull(item) && {
      pull_request: {
        url: `${call.api}/pulls/${item.number}`,
        html_url: page,
        diff_url: `${page}.diff`,
        patch_url: `${page}.patch`,
        merged_at: item.merged ? item.closedAt : null,
      },
    }),
  };
}

function eventView(call: RepositoryCall, event: IssueEvent): object {
  return {
    ...identity('E', event.id),
    url: `${call.api}/issues/events/${event.id}`,
    event: event.event,
    // GitHub's description allows no null here, so a deleted account takes its other form.
    actor: userView(call, event.actor ?? 'ghost'),
    label: event.label,
    rename: event.rename,
    created_at: event.createdAt,
    ...fill('commit_id commit_url performed_via_github_app', null),
  };
}
