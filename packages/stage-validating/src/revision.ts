import { currentReport, developerResult, owesReport } from '@org/delivery';
import { cut, quote, revisePrompt } from '@org/prompts';
import { fact, job, plan, type AgentRun, type FactsOf, type Issue, type Job, type Plan } from '@org/registry';

export const revisionFacts = {
  /** Set when an edit has just reset the rounds, so that answering that edit does not spend the first of them. */
  developer_report_owed_round_reset: fact.flag,
};

export type RevisionFacts = FactsOf<typeof revisionFacts>;

/** Sends the developer back to work from inside validating: for drift, a reply to a park, or a missing report. */
export async function revise(issue: Issue): Promise<Job> {
  const mayAck = !(await owesReport(issue)) && currentReport(issue) !== 'changed';
  return job.agent('revised', { role: 'developer', prompt: revisePrompt(issue, mayAck) });
}

export function revised(issue: Issue<RevisionFacts>, run: AgentRun): Promise<Plan> {
  const answered = plan().set<RevisionFacts>({ developer_report_owed_round_reset: null });
  const spendsRound = !issue.state.developer_report_owed_round_reset;
  return developerResult(issue, run, {
    landing: (hasCommits) => (hasCommits && spendsRound ? answered.change({ add: { review_round: 1 } }) : answered),
    acknowledged: (reason) => answered.comment(`The developer sees nothing to change:\n\n${quote(cut(reason, 2000))}`),
  });
}
