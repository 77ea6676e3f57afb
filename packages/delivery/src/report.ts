import { defuse, marker, MARKER_PREFIX, sha256, type DeveloperReply } from '@org/prompts';
import { plan, type Issue, type Plan, type PullRequest } from '@org/registry';
import type { Candidate } from './facts.ts';
import { short } from './pull-request.ts';

const MAX_REPORT_LENGTH = 57_344;
const RULE = '\n\n---\n\n';

export type PendingReport = NonNullable<Candidate['report']>;

/** The report that a reply gives, ready to be saved, or why it cannot be used. */
export function pendingReport(
  issue: Issue,
  reply: Extract<DeveloperReply, { kind: 'report' | 'verified' }>,
): PendingReport | { readonly problem: string } {
  const revision = (issue.state.developer_report_revision ?? issue.state.developer_report_current?.revision ?? 0) + 1;
  if (reply.kind === 'verified') {
    const [url, anchor] = reply.url.split('#issuecomment-');
    const comment = anchor === undefined ? undefined : Number(anchor);
    const text = url?.toLowerCase() === issue.pull?.url.toLowerCase() ? writtenAt(issue, comment) : undefined;
    if (text === undefined) return { problem: 'it points to nothing that a trusted person wrote on this pull request' };
    if (sha256(text) !== reply.content) return { problem: 'the text that it points to has another digest' };
    return { revision, mode: 'verified', comment, hash: reply.content };
  }
  if (reply.text.includes(MARKER_PREFIX)) return { problem: 'it contains the opening of one of our hidden markers' };
  const text = defuse(reply.text);
  if (text.length > MAX_REPORT_LENGTH)
    return { problem: `it has ${text.length} characters, and the most is ${MAX_REPORT_LENGTH}` };
  return { revision, mode: 'ready', text, hash: sha256(text) };
}

/** Posts the candidate's report, if it is ours to post, and makes it the current one. */
export function deliverReport(issue: Issue, candidate: Candidate, pull: PullRequest): Plan {
  const { sha, requirements, report } = candidate;
  if (!report) return plan();
  const { revision, mode, comment, hash } = report;
  const settled = plan().set({
    developer_report_current: { pr: pull.number, sha, requirements, revision, mode, comment, hash },
    developer_report_owed: null,
  });
  // A report that was only pointed to may be about the head before a rebase.
  if (mode === 'verified') return settled;

  const opening = `### Developer report\n\nRevision ${revision}, for commit ${short(sha)}. It replaces any earlier report.`;
  const receipt = marker(
    `developer-report:receipt=issue-${issue.number}-report-${revision}:pr=${pull.number}:revision=${revision}` +
      `:commit=${sha}:requirements=${requirements}:content=${hash}`,
  );
  return settled
    .set({ developer_report_rewrite_debt: null })
    .commentOnPull([opening, RULE, { fact: 'candidate.report.text' }], {
      receipt,
      saveIdAs: 'developer_report_current.comment',
    });
}

/** The current report, read again where it stands. `changed` means that it was edited or deleted there. */
export function currentReport(issue: Issue): { readonly text: string; readonly sha: string } | 'none' | 'changed' {
  const report = issue.state.developer_report_current;
  if (!report || report.pr !== issue.pull?.number) return 'none';
  const text = report.mode === 'verified' ? writtenAt(issue, report.comment) : postedAt(issue.pull, report.comment);
  return text !== undefined && sha256(text) === report.hash ? { text, sha: report.sha } : 'changed';
}

function writtenAt({ pull, inbox }: Issue, comment: number | undefined): string | undefined {
  if (comment === undefined) return pull?.byTrusted ? pull.body : undefined;
  const written = [...inbox.all.filter(({ surface }) => surface === 'pull'), ...(pull?.ownComments ?? [])];
  return written.find(({ id }) => id === comment)?.body;
}

function postedAt({ ownComments }: PullRequest, comment: number | undefined): string | undefined {
  // Saving a comment in the browser changes its line ends, and nothing else.
  const body = ownComments.find(({ id }) => id === comment)?.body.replaceAll('\r\n', '\n');
  return body?.slice(body.indexOf(RULE) + RULE.length, body.indexOf(`\n\n${MARKER_PREFIX}developer-report:`));
}
