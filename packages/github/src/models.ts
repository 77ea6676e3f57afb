import * as v from 'valibot';

// The fields in use, validated. Everything else in a reply is dropped before it is cached.

const text = v.nullish(v.string(), '');
export const time = v.pipe(v.string(), v.transform(Date.parse), v.number());
const open = v.pipe(
  v.string(),
  v.transform((state) => state === 'open'),
);
const trailingNumber = v.pipe(
  v.string(),
  v.transform((url) => Number(url.split('/').at(-1))),
);

/** A deleted account has an empty login, which no allowlist matches. */
export const account = v.pipe(
  v.nullish(v.object({ login: v.string(), type: v.optional(v.string()) }), null),
  v.transform((user) => ({ login: user?.login ?? '', bot: user?.type === 'Bot' })),
);

export const label = v.pipe(
  v.union([v.string(), v.object({ name: v.string() })]),
  v.transform((value) => (typeof value === 'string' ? value : value.name)),
);

export const repository = v.object({ id: v.number(), private: v.optional(v.boolean()), url: v.optional(v.string()) });

export const issue = v.pipe(
  v.object({
    id: v.number(),
    number: v.number(),
    title: v.string(),
    body: text,
    state: open,
    state_reason: v.nullish(v.string()),
    user: account,
    labels: v.array(label),
    locked: v.nullish(v.boolean(), false),
    comments: v.optional(v.number()),
    pull_request: v.nullish(v.object({})),
    created_at: time,
    updated_at: time,
    closed_at: v.nullish(time),
  }),
  v.transform((row) => ({
    id: row.id,
    number: row.number,
    title: row.title,
    body: row.body,
    open: row.state,
    reopened: row.state_reason === 'reopened',
    author: row.user,
    labels: row.labels,
    locked: row.locked,
    commentCount: row.comments,
    isPull: Boolean(row.pull_request),
    createdAt: row.created_at,
    updatedAt: row.updated_at,
    closedAt: row.closed_at ?? undefined,
  })),
);

/** An issue with the repository that it is in now. */
export const placedIssue = v.intersect([issue, v.object({ repository_url: v.optional(v.string()) })]);

const commentFields = { id: v.number(), body: text, user: account, created_at: time, updated_at: time };

function commentOf(row: v.InferOutput<v.ObjectSchema<typeof commentFields, undefined>>): Comment {
  return { id: row.id, body: row.body, author: row.user, createdAt: row.created_at, updatedAt: row.updated_at };
}

export const comment = v.pipe(v.object(commentFields), v.transform(commentOf));

export const inlineComment = v.pipe(
  v.object({
    ...commentFields,
    pull_request_review_id: v.nullish(v.number()),
    path: text,
    line: v.nullish(v.number()),
    original_line: v.nullish(v.number()),
    diff_hunk: text,
  }),
  v.transform((row) => ({
    ...commentOf(row),
    reviewId: row.pull_request_review_id ?? undefined,
    path: row.path,
    line: row.line ?? row.original_line ?? undefined,
    hunk: row.diff_hunk,
  })),
);

export const review = v.pipe(
  v.object({
    id: v.number(),
    body: text,
    user: account,
    state: v.string(),
    commit_id: text,
    submitted_at: v.nullish(time),
  }),
  v.transform((row) => ({
    id: row.id,
    body: row.body,
    author: row.user,
    state: row.state,
    commit: row.commit_id,
    /** Missing while the review is a draft. */
    submittedAt: row.submitted_at ?? undefined,
  })),
);

export const pull = v.pipe(
  v.object({
    number: v.number(),
    body: text,
    state: open,
    user: account,
    labels: v.nullish(v.array(label), []),
    html_url: text,
    merged_at: v.nullish(v.string()),
    mergeable: v.nullish(v.boolean()),
    mergeable_state: text,
    head: v.object({ ref: v.string(), sha: v.string(), repo: v.nullish(repository) }),
    base: v.object({ ref: v.string(), repo: v.nullish(repository) }),
    updated_at: time,
  }),
  v.transform((row) => ({
    number: row.number,
    body: row.body,
    open: row.state,
    author: row.user,
    labels: row.labels,
    url: row.html_url,
    merged: Boolean(row.merged_at),
    /** Missing while GitHub works it out, and in lists. */
    mergeable: row.mergeable ?? undefined,
    /** Whether branch protection wants the head brought up to date with the base. */
    behind: row.mergeable_state === 'behind',
    branch: row.head.ref,
    /** Lags pushes. Ask git for the head of an open pull request. */
    reportedHead: row.head.sha,
    fromFork: row.head.repo?.id !== row.base.repo?.id,
    base: row.base.ref,
    updatedAt: row.updated_at,
  })),
);

export const issueEvent = v.pipe(
  v.object({ id: v.number(), event: v.string(), actor: account, label: v.nullish(label), created_at: time }),
  v.transform((row) => ({
    id: row.id,
    event: row.event,
    actor: row.actor,
    label: row.label ?? undefined,
    createdAt: row.created_at,
  })),
);

/** A row of a repository-wide comment feed, with the issue or pull request it is on. */
export const feedComment = v.pipe(
  v.object({
    ...commentFields,
    issue_url: v.optional(trailingNumber),
    pull_request_url: v.optional(trailingNumber),
  }),
  v.transform((row) => ({ ...commentOf(row), number: row.issue_url ?? row.pull_request_url ?? 0 })),
);

export type Account = v.InferOutput<typeof account>;
export type IssueRecord = v.InferOutput<typeof issue>;
export type InlineComment = v.InferOutput<typeof inlineComment>;
export type Review = v.InferOutput<typeof review>;
export type Pull = v.InferOutput<typeof pull>;
export type IssueEvent = v.InferOutput<typeof issueEvent>;

export interface Comment {
  readonly id: number;
  readonly body: string;
  readonly author: Account;
  readonly createdAt: number;
  readonly updatedAt: number;
}

/** GitHub compares logins and label names without case. */
export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}
