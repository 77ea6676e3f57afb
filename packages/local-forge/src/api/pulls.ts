import * as v from 'valibot';
import { editItem } from '../model/items.ts';
import { pullOf, pullsOf, rowsOn } from '../model/lookup.ts';
import type { MergeableState } from '../model/mergeability.ts';
import { createPull, merge, ownBranch } from '../model/pulls.ts';
import type { Pull } from '../model/records.ts';
import { reviewsSeenBy } from '../model/reviews.ts';
import { fill, hrefs, identity } from './fields.ts';
import { itemEditFields, itemView, newItemFields, pageOf } from './issues.ts';
import { inState, paged, sorted } from './listing.ts';
import { repositoryView } from './repository.ts';
import { bodyOf, repositoryRoute, type RepositoryCall, type Route } from './route.ts';
import { userView } from './users.ts';

/** A pull request's id is not the id of its issue. */
const PULL_ID_OFFSET = -500_000_000;

const newPull = v.object({ ...newItemFields, head: v.string(), base: v.string() });
const pullEdit = v.object({ ...itemEditFields, base: v.optional(v.never()) });
const mergeRequest = v.object({
  merge_method: v.optional(v.picklist(['merge', 'squash'])),
  sha: v.optional(v.string()),
});

export const pullRoutes: readonly Route[] = [
  repositoryRoute('GET', '/pulls', (call) => {
    const { head, base, sort = 'created' } = Object.fromEntries(call.location.searchParams);
    const pulls = inState(call, pullsOf(call.state))
      // GitHub ignores a `head` that names no owner.
      .filter((pull) => !head?.includes(':') || pull.head === ownBranch(call.state.slug, head))
      .filter((pull) => !base || pull.base === base);
    return paged(call, sorted(call, pulls, sort === 'created' ? 'desc' : 'asc'), (pull) => rowView(call, pull));
  }),

  repositoryRoute('POST', '/pulls', async (call) => ({
    status: 201,
    body: pullView(call, await createPull(call.store, call.login, bodyOf(call, newPull)), 'unknown'),
  })),

  repositoryRoute('GET', '/pulls/{pull_number}', async (call) => {
    // Copied, since a push may move the head while git works out the answer for this one.
    const pull = structuredClone(pullOf(call.state, call.number));
    const mergeable = await call.mergeability.read(call.state, pull, call.conditions().mergeableAfterReads);
    return { body: pullView(call, pull, mergeable) };
  }),

  repositoryRoute('PATCH', '/pulls/{pull_number}', (call) => {
    const pull = pullOf(call.state, call.number);
    editItem(call.store, call.login, call.number, bodyOf(call, pullEdit));
    return { body: pullView(call, pull, 'unknown') };
  }),

  repositoryRoute('PUT', '/pulls/{pull_number}/merge', async (call) => {
    const { merge_method: method, sha: expectedHead } = bodyOf(call, mergeRequest);
    const sha = await merge(call.store, call.login, call.number, { method, expectedHead });
    return { body: { sha, merged: true, message: 'Pull Request successfully merged' } };
  }),
];

function rowView(call: RepositoryCall, pull: Pull): object {
  const [owner = ''] = call.state.slug.split('/');
  const shared = { user: userView(call, owner), repo: repositoryView(call) };
  const side = (ref: string, sha: string): object => ({ label: `${owner}:${ref}`, ref, sha, ...shared });
  const self = `${call.api}/pulls/${pull.number}`;
  const html = pageOf(call, pull);
  const related = {
    issue: `${call.api}/issues/${pull.number}`,
    comments: `${call.api}/issues/${pull.number}/comments`,
    commits: `${self}/commits`,
    review_comments: `${self}/comments`,
    review_comment: `${call.api}/pulls/comments{/number}`,
    statuses: `${call.api}/statuses/${pull.headSha}`,
  };
  return {
    ...identity('PR', pull.id + PULL_ID_OFFSET),
    ...itemView(call, pull),
    head: side(pull.head, pull.headSha),
    base: side(pull.base, pull.baseSha),
    draft: false,
    auto_merge: null,
    merged_at: pull.merged ? pull.closedAt : null,
    merge_commit_sha: pull.mergeSha,
    url: self,
    diff_url: `${html}.diff`,
    patch_url: `${html}.patch`,
    ...Object.fromEntries(Object.entries(related).map(([name, url]) => [`${name}_url`, url])),
    _links: hrefs({ self, html, ...related }),
  };
}

function pullView(call: RepositoryCall, pull: Pull, mergeable: MergeableState): object {
  const { state } = call;
  return {
    ...rowView(call, pull),
    merged: pull.merged,
    merged_by: userView(call, pull.merged ? pull.closedBy : null),
    mergeable: mergeable === 'unknown' ? null : mergeable !== 'dirty',
    mergeable_state: mergeable,
    maintainer_can_modify: false,
    comments: rowsOn(state, pull.number, state.comments).length,
    review_comments: rowsOn(state, pull.number, reviewsSeenBy(state, null)).flatMap((row) => row.comments).length,
    ...fill('commits additions deletions changed_files', 0),
  };
}
