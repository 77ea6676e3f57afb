import { withoutClosers } from '@org/prompts';
import type { Issue } from '@org/registry';
import { PR_REF_IN_SUBJECT } from './settings.ts';

const PREFIXED = /^([a-z][a-z0-9-]*)(\([^)]+\))?!?:\s+\S/;
const CONVENTIONAL = new Set('feat fix chore docs refactor test perf build ci style revert'.split(' '));
const LONGEST_TITLE = 256;

/** The line that names the change up to `head`: for the pull request's title, and for its squash. */
export async function titleFor(issue: Issue, head: string): Promise<string> {
  const { history } = issue.git;
  const { base } = await issue.git.remote();
  const { discussion_plan_sha: planned } = issue.state;
  const [first] = await history.commits(head, planned ? [base, planned] : [base]);
  const chosen = [first?.subject ?? '', issue.title].find((line) => PREFIXED.test(line));
  return asTitle(issue, chosen ?? `${prefixFor(issue, await history.recent(base, 30))}: ${issue.title}`);
}

/** A title neither closes an issue nor ends in this one's number. */
export function asTitle({ number }: Issue, line: string): string {
  return Array.from(withoutClosers(withoutReferences(line, [number])))
    .slice(0, LONGEST_TITLE)
    .join('');
}

/** A subject as we publish it: without the issue's number, and ending in the pull request's exactly once. */
export function publishedSubject(issue: Issue, subject: string): string {
  if (!issue.pull || !issue.setting(PR_REF_IN_SUBJECT)) return subject;
  return `${withoutReferences(subject, [issue.number, issue.pull.number])} (#${issue.pull.number})`;
}

/** `head` with its subject as we publish it, which may be `head` itself. */
export async function withPublishedSubject(issue: Issue, head: string): Promise<string> {
  const { history } = issue.git;
  const [tip] = await history.recent(head, 1);
  if (tip?.sha !== head) return head;
  const subject = publishedSubject(issue, tip.subject);
  return subject === tip.subject ? head : history.reworded(head, subject);
}

/** Only the references at the end count. Any other number there is somebody else's link, and stays. */
function withoutReferences(subject: string, numbers: readonly number[]): string {
  const words = subject.trimEnd().split(' ');
  const textEnd = words.findLastIndex((word) => !/^\(#\d+\)$/.test(word));
  return words
    .filter((word, index) => index <= textEnd || !numbers.some((number) => word === `(#${number})`))
    .join(' ');
}

/** A repository's own favourite prefix, unless it follows Conventional Commits, where the kind of change decides. */
function prefixFor({ labels }: Issue, recent: readonly { readonly subject: string }[]): string {
  const prefixes = recent.flatMap(({ subject }) => PREFIXED.exec(subject)?.[1] ?? []);
  const uses = (prefix: string): number => prefixes.filter((other) => other === prefix).length;
  const [commonest] = prefixes.toSorted((a, b) => uses(b) - uses(a));
  if (commonest && !CONVENTIONAL.has(commonest)) return commonest;
  return labels.some((label) => /^(bug|fix)$/i.test(label)) ? 'fix' : 'feat';
}
