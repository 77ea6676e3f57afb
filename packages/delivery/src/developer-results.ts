import { codeBlock, cut, paragraphs, pathList, quote, readDeveloperReply } from '@org/prompts';
import { plan, type AgentRun, type Checkout, type Issue, type Plan } from '@org/registry';
import { offer } from './candidate.ts';
import { isPlanOnly } from './pull-request.ts';
import { owesRebaseReport } from './rebase.ts';
import { pendingReport } from './report.ts';

/** What differs between the stages that run the developer. */
export interface Route {
  /** What is due once the work is on the pull request. */
  readonly landing: (hasCommits: boolean) => Plan;
  /** What an `ACK:` leads to. Without this it is read as a question. */
  readonly acknowledged?: (reason: string) => Plan;
  /** Whether a clean commit from a run that was cut short goes out, and if so, whether a report is then owed. */
  readonly salvages?: 'excused' | 'owing';
}

/** The one table of what a developer's run comes to. */
export async function developerResult(issue: Issue, run: AgentRun, route: Route): Promise<Plan> {
  const { head = '' } = run.after;
  const { requirements } = run;
  const committed = head !== run.before.head;
  const hasCommits = await hasUnannouncedWork(issue);

  const stop = stoppedShort(issue, run);
  if (stop) {
    const salvageable = committed && hasCommits && !untidy(issue, run.after) && !issue.state.developer_report_owed;
    if (!route.salvages || !salvageable) return stop;
    const debt = route.salvages === 'owing' ? { developer_report_owed: true } : {};
    return offer(issue, { head, requirements, landing: route.landing(true).set(debt) });
  }

  const reply = readDeveloperReply(run.message);
  const question = plan().park('agent_question', quote(run.message));
  const undeliverable = (problem: string, more?: string): Plan =>
    plan().park(
      'report_undeliverable',
      paragraphs(`The report cannot be used: ${problem}. The commits are kept.`, more),
    );
  switch (reply.kind) {
    case 'report':
    case 'verified': {
      if (!hasCommits && (!issue.pull || isPlanOnly(issue))) return question;
      const report = pendingReport(issue, reply);
      if ('problem' in report) return undeliverable(report.problem);
      return offer(issue, { head, requirements, report, landing: route.landing(hasCommits) });
    }
    case 'malformed':
      return undeliverable(reply.problem);
    case 'ack': {
      const { returned_candidate: returned } = issue.state;
      if (returned?.sha === head && returned.stage === issue.stage.name) {
        return plan()
          .comment(acknowledgement(reply.reason))
          .set({ candidate: { ...returned, requirements }, returned_candidate: null });
      }
      if (await owesReport(issue)) return undeliverable('there is none, and `ACK:` does not stand in for one');
      return route.acknowledged?.(reply.reason) ?? question;
    }
    case 'prose':
      return committed && hasCommits ? undeliverable('there is none', quote(run.message)) : question;
  }
}

/** The park for a developer's run that gave no answer, or left the checkout untidy. */
export function stoppedShort(issue: Issue, run: AgentRun): Plan | undefined {
  if (run.outcome === 'timeout') return plan().park('agent_timeout');
  if (run.failure?.class === 'unfinished') return plan().park('agent_execution_failed', whyNoAnswer(run));
  if (run.outcome === 'failed') return plan().park('agent_silent', whyNoAnswer(run));
  const mess = untidy(issue, run.after);
  return mess
    ? plan().park('dirty_worktree', paragraphs(mess, `The developer said:\n\n${quote(run.message)}`))
    : undefined;
}

export function acknowledgement(reason: string): string {
  return `:ok_hand: The developer sees nothing to change:\n\n${quote(cut(reason, 2000))}`;
}

export function whyNoAnswer({ backend, exitCode, failure, stderr }: AgentRun): string {
  const said = failure?.message ?? stderr;
  return paragraphs(`\`${backend}\` exited with status ${exitCode}.`, said.trim() && codeBlock(said));
}

/** What is wrong with a checkout that is not a clean one of the issue's branch. */
export function untidy({ branch, worktree }: Issue, { dirty, offBranch }: Checkout): string | undefined {
  if (offBranch) return `\`${worktree}\` is no longer on \`${branch}\`.`;
  return dirty.length > 0 ? `In \`${worktree}\`:\n\n${pathList(dirty)}` : undefined;
}

/** Whether the branch holds work that no published report describes. */
export async function owesReport(issue: Issue): Promise<boolean> {
  return issue.state.developer_report_owed === true || (await owesRebaseReport(issue)) || hasUnannouncedWork(issue);
}

/** Commits that are not on a pull request: unpushed ones, or pushed ones for which none was opened. */
async function hasUnannouncedWork({ git, pull, state }: Issue): Promise<boolean> {
  if (pull) return git.hasUnpublished();
  const [{ head }, { base }] = await Promise.all([git.checkout(), git.remote()]);
  if (head === undefined || head === state.discussion_plan_sha) return false;
  return !(await git.history.contains(base, head));
}
