import {
  currentReport,
  evidenceFor,
  postEvidence,
  requestChanges,
  RETRYABLE,
  sameSubject,
  shortfallOf,
  subjectOf,
  VERIFY_COMMANDS,
  whyNoAnswer,
  type Subject,
} from '@org/delivery';
import { defuse, paragraphs, quote, readReviewerReply, reviewPrompt, type Declaration } from '@org/prompts';
import { job, plan, type AgentRun, type Issue, type Job, type Park, type Plan } from '@org/registry';

export const reviewParks: Readonly<Record<string, Park>> = {
  reviewer_timeout: { ...RETRYABLE, summary: 'The reviewer ran out of time.', retries: 2 },
  reviewer_failed: { ...RETRYABLE, summary: "The reviewer's run ended without an answer.", retries: 2 },
  reviewer_unverified: { ...RETRYABLE, summary: 'The reviewer approved without the evidence that an approval needs.' },
  reviewer_unrecorded: {
    ...RETRYABLE,
    summary: "The reviewer's verdict is too long to be saved, so it was not used.",
  },
  reviewer_no_verdict: { ...RETRYABLE, summary: 'The reviewer gave no verdict.' },
};

export async function review(issue: Issue, subject: Subject): Promise<Job> {
  const report = currentReport(issue);
  const prompt = reviewPrompt({
    base: (await issue.git.remote()).base,
    head: subject.sha,
    ...(typeof report === 'object' && { report: report.text, reported: report.sha }),
    verifyCommands: issue.setting(VERIFY_COMMANDS),
    evidence: await evidenceFor(issue, subject),
  });
  return job.agent('reviewed', {
    role: 'reviewer',
    prompt,
    record: { review_subject: subject, approval: null, approved_elsewhere: null },
  });
}

export async function reviewed(issue: Issue, run: AgentRun): Promise<Plan> {
  if (run.outcome === 'timeout') return plan().park('reviewer_timeout');
  if (run.outcome === 'failed') return plan().park('reviewer_failed', whyNoAnswer(run));
  const { review_subject: subject, review_round: round = 0, agent_runs_used: runs } = issue.state;
  const current = await subjectOf(issue);
  // The verdict is about something that has changed since. A fresh reviewer follows.
  if (!subject || !current || !sameSubject(subject, current) || run.before.head !== subject.sha) return plan();

  const { verdict, declaration, findings } = readReviewerReply(run.message);
  const fields = {
    verdict: verdict ?? 'unknown',
    review_round: round,
    pr_number: subject.pr,
    session_id: run.sessionId,
  };
  if (!verdict) return plan().emit('review_verdict', fields).park('reviewer_no_verdict', quote(run.message));

  const evidence = await weigh(issue, subject, declaration);
  const recorded = evidence.posting.about(subject.sha).emit('review_verdict', fields).ifNoRoom('reviewer_unrecorded');
  if (verdict === 'changes_requested') {
    return requestChanges(
      issue,
      { by: 'the reviewer', findings: defuse(findings) || 'It named no findings.' },
      recorded,
    );
  }
  if (evidence.shortfall) {
    return recorded.park(
      'reviewer_unverified',
      paragraphs(`The approval does not count: ${evidence.shortfall}.`, findings && quote(findings)),
    );
  }
  return recorded.set({
    review_approved_subject: subject,
    approval: { id: `${subject.sha.slice(0, 12)}-${runs}`, heads: [subject.sha], phase: 'given' },
  });
}

/** What of a declaration gets posted, and why it cannot support an approval, if it cannot. */
async function weigh(
  issue: Issue,
  subject: Subject,
  declaration: Declaration,
): Promise<{ posting: Plan; shortfall?: string }> {
  switch (declaration.kind) {
    case 'unusable':
      return { posting: plan(), shortfall: declaration.problem };
    case 'reused': {
      const earlier = await evidenceFor(issue, subject);
      const holds = earlier?.content === declaration.content;
      return {
        posting: plan(),
        shortfall: holds ? shortfallOf(issue, earlier.commands) : 'the evidence that it reuses is not current',
      };
    }
    case 'run': {
      if (declaration.sha !== subject.sha) return { posting: plan(), shortfall: 'it verified another commit' };
      const { commands } = declaration;
      return { posting: await postEvidence(issue, subject, commands), shortfall: shortfallOf(issue, commands) };
    }
  }
}
