import { acknowledgement, currentReport, deliveryParks, developerResult, owesReport } from '@org/delivery';
import { revisePrompt } from '@org/prompts';
import { fact, job, plan, type AgentRun, type FactsOf, type Issue, type Job, type Plan } from '@org/registry';

export const revisionFacts = {
  /** Set when an edit has just reset the rounds, so that answering that edit does not spend the first of them. */
  developer_report_owed_round_reset: fact.flag,
};

export type RevisionFacts = FactsOf<typeof revisionFacts>;

/** Words go to whom the park names. `continue` repeats the step that stopped, which may not be the developer's. */
export function resumesDeveloper({ resumed }: Issue): boolean {
  if (resumed?.by === 'reply') return resumed.park.replyTo === 'developer';
  return resumed?.by === 'continue' && resumed.park.reason in deliveryParks;
}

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
    acknowledged: (reason) => answered.comment(acknowledgement(reason)),
    salvages: 'owing',
  });
}
