import type { Issue } from '@org/registry';
import { intactEvidence, sameSubject } from './evidence.ts';
import type { Approval, Subject } from './facts.ts';
import { currentReport } from './report.ts';

/** What a review would be about now. There is nothing to review without a pull request and its branch. */
export async function subjectOf({ pull, git, inbox, state }: Issue): Promise<Subject | undefined> {
  const sha = pull && (await git.remote()).head;
  if (!pull || !sha) return undefined;
  const report = state.developer_report_current;
  return {
    pr: pull.number,
    sha,
    requirements: inbox.requirements,
    report_revision: report?.revision,
    report_content: report?.hash,
  };
}

/** The approval, if all that it was given for still stands. Nobody has to remember to clear one. */
export async function standingApproval(issue: Issue): Promise<Approval | undefined> {
  const { approval, review_approved_subject: approved, developer_report_owed: owed } = issue.state;
  if (!approval || !approved || owed || currentReport(issue) === 'changed' || !intactEvidence(issue)) return undefined;
  const subject = await subjectOf(issue);
  if (!subject || !approval.heads.includes(subject.sha)) return undefined;
  return sameSubject({ ...subject, sha: approved.sha }, approved) ? approval : undefined;
}
