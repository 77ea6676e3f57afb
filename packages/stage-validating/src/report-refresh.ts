import { developerResult, owesRebaseReport, stoppedShort } from '@org/delivery';
import { paragraphs, quote, readDeveloperReply, refreshPrompt } from '@org/prompts';
import { job, plan, type AgentRun, type Issue, type Job, type Plan } from '@org/registry';

export async function owesOnlyRefresh(issue: Issue): Promise<boolean> {
  return !issue.state.developer_report_owed && (await owesRebaseReport(issue)) && !(await issue.git.hasUnpublished());
}

/** Asks for the report that a rebased head is owed. It needs no person, and spends no round. */
export async function refresh(issue: Issue): Promise<Job> {
  return job.agent('refreshed', { role: 'developer', prompt: refreshPrompt((await issue.git.remote()).base) });
}

export async function refreshed(issue: Issue, run: AgentRun): Promise<Plan> {
  const stop = stoppedShort(issue, run);
  if (stop) return stop;
  const committed = run.after.head !== run.before.head;
  // `VERIFIED` could only point to a report about the head before.
  if (!committed && readDeveloperReply(run.message).kind === 'report')
    return developerResult(issue, run, { landing: plan });
  const fault = committed ? 'made a commit' : 'did not write one';
  return plan().park(
    'report_undeliverable',
    paragraphs(`Asked only for a report on the rebased head, the developer ${fault}.`, quote(run.message)),
  );
}
