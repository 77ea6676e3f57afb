import type { Comment, Issue, Pull } from '@org/local-forge';
import type { IssueSummary, Post, PullSummary, Thread } from './answers.ts';
import type { LocalProject } from './project.ts';

const ONLY_HIDDEN = /^<!--(?:(?!-->)[^])*-->\s*$/;

/** Each issue has a branch of its own, which ends in its number. */
export function issueOf({ head }: Pull): number | undefined {
  const digits = /\/issue-(\d+)$/.exec(head)?.[1];
  return digits ? Number(digits) : undefined;
}

export function pullSummary({ number, merged, state }: Pull): PullSummary {
  return { number, state: merged ? 'merged' : state };
}

/** The newest first. */
export function listIssues({ repo }: LocalProject): IssueSummary[] {
  const latest = new Map(repo.pulls().map((pull) => [issueOf(pull), pull]));
  return repo
    .issues()
    .map((issue) => summary(issue, latest.get(issue.number)))
    .toReversed();
}

/** An issue and its pull requests, as one conversation. */
export function threadOf({ repo, you }: LocalProject, issue: Issue): Thread {
  const pulls = repo.pulls().filter((pull) => issueOf(pull) === issue.number);
  const post = ({ id, author, body, createdAt }: Comment): Post => ({ id, mine: author === you, body, at: createdAt });
  const comments = [
    ...repo.comments(issue.number).map(post),
    ...pulls.flatMap(({ number }) => repo.comments(number).map((comment) => ({ ...post(comment), pull: number }))),
  ].filter(({ mine, body }) => mine || !ONLY_HIDDEN.test(body));
  const reviews = pulls
    .flatMap(({ number }) => repo.reviews(number))
    .map(({ id, author, body, submittedAt, number, state }) => ({
      id,
      mine: author === you,
      body,
      at: submittedAt ?? '',
      pull: number,
      requestsChanges: state === 'CHANGES_REQUESTED',
    }));
  const opening = post({ ...issue, body: issue.body ?? '' });
  return {
    ...summary(issue, pulls.at(-1)),
    // Times are whole seconds. Within one, ids keep the order.
    posts: [opening, ...[...comments, ...reviews].toSorted((a, b) => a.at.localeCompare(b.at) || a.id - b.id)],
    knownLabels: repo.labels.map(({ name }) => name),
  };
}

function summary({ number, title, state, labels, updatedAt }: Issue, pull: Pull | undefined): IssueSummary {
  return { number, title, open: state === 'open', labels, updatedAt, pull: pull && pullSummary(pull) };
}
