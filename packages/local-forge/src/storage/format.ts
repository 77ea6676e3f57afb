// What `forge.json` holds. Every release reads every earlier version: `fixtures/store-v1` holds it to that.
import * as v from 'valibot';
import type { RepositoryState } from '../model/records.ts';
import type { Site } from '../model/site.ts';

export const FORMAT_VERSION = 1;

/** Tokens and Apps last for one start only. */
export interface Stored {
  readonly site: Pick<Site, 'users' | 'lastIds'>;
  readonly repositories: readonly RepositoryState[];
}

const id = v.pipe(v.number(), v.safeInteger());
const text = v.string();
const maybeText = v.nullable(text);
const sha = v.pipe(text, v.regex(/^([\da-f]{40}|[\da-f]{64})$/));

const issue = {
  id,
  number: id,
  title: text,
  body: maybeText,
  state: v.picklist(['open', 'closed']),
  stateReason: v.nullable(v.picklist(['completed', 'not_planned', 'duplicate', 'reopened'])),
  author: maybeText,
  labels: v.array(text),
  locked: v.boolean(),
  createdAt: text,
  updatedAt: text,
  closedAt: maybeText,
  closedBy: maybeText,
};
const pull = {
  ...issue,
  head: text,
  base: text,
  headSha: sha,
  baseSha: sha,
  merged: v.boolean(),
  mergeSha: v.nullable(sha),
};
const comment = { id, number: id, body: text, author: maybeText, createdAt: text, updatedAt: text };

const review = v.object({
  id,
  number: id,
  body: text,
  author: maybeText,
  state: v.picklist(['PENDING', 'APPROVED', 'CHANGES_REQUESTED', 'COMMENTED']),
  commit: sha,
  submittedAt: maybeText,
  comments: v.array(v.object({ ...comment, path: text, line: id, diffHunk: text })),
});

const event = v.object({
  id,
  number: id,
  event: v.picklist(['labeled', 'unlabeled', 'closed', 'reopened', 'renamed', 'merged', 'head_ref_deleted']),
  actor: maybeText,
  createdAt: text,
  label: v.optional(v.object({ name: text, color: text })),
  rename: v.optional(v.object({ from: text, to: text })),
});

const checkRun = v.object({
  id,
  sha,
  workflow: v.optional(id),
  name: text,
  status: v.picklist(['queued', 'in_progress', 'completed']),
  conclusion: v.nullable(
    v.picklist(['success', 'failure', 'neutral', 'cancelled', 'skipped', 'timed_out', 'action_required']),
  ),
  log: text,
  createdAt: text,
});

const status = v.object({
  id,
  sha,
  context: text,
  state: v.picklist(['pending', 'success', 'failure', 'error']),
  description: maybeText,
  createdAt: text,
});

const repository = v.object({
  id,
  slug: v.pipe(text, v.regex(/^\w[\w-]*\/[\w.-]+$/)),
  defaultBranch: text,
  createdAt: text,
  pushedAt: text,
  settings: v.looseObject({
    private: v.boolean(),
    requiredReviews: id,
    checksReadable: v.boolean(),
    hasSubIssues: v.boolean(),
  }),
  branches: v.array(v.object({ name: text, sha })),
  labels: v.array(v.object({ name: text, color: text, description: text })),
  lastNumber: id,
  // Strict, so that a damaged pull request does not pass for an issue.
  items: v.array(v.union([v.object(pull), v.strictObject(issue)])),
  deletedNumbers: v.array(id),
  transfers: v.array(v.object({ number: id, repositoryId: id, newNumber: id })),
  comments: v.array(v.object(comment)),
  reviews: v.array(review),
  events: v.array(event),
  relations: v.array(v.object({ kind: v.picklist(['sub_issue', 'blocked_by']), number: id, other: id })),
  checkRuns: v.array(checkRun),
  statuses: v.array(status),
});

const lastIds = v.entriesFromList(
  [
    'user',
    'app',
    'installation',
    'repository',
    'issue',
    'comment',
    'review',
    'reviewComment',
    'event',
    'checkRun',
    'status',
  ],
  id,
);

export const versioned = v.object({ version: v.pipe(id, v.minValue(1)) });

export const stored: v.GenericSchema<unknown, Stored> = v.object({
  site: v.object({ users: v.array(v.object({ id, login: text, bot: v.boolean() })), lastIds: v.object(lastIds) }),
  repositories: v.array(repository),
});
