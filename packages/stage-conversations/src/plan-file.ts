import { asTitle, generatedBy, offer, untidy } from '@org/delivery';
import { paragraphs, pathList } from '@org/prompts';
import { plan, type AgentRun, type Issue, type Plan } from '@org/registry';
import { strayCommits } from './checkout.ts';
import { factsOf } from './facts.ts';

export function planPath({ number }: Issue): string {
  return `plans/issue-${number}.md`;
}

/** Nobody can check that people agreed, so a round's commits must be shown to hold the plan and nothing else. */
export async function offerPlan(issue: Issue, run: AgentRun): Promise<Plan> {
  const { head = '' } = run.after;
  const path = planPath(issue);
  const flaw = untidy(issue, run.after) ?? (await flawIn(issue, head));
  if (flaw) return plan().park('discussion_plan_invalid', paragraphs(flaw, await strayCommits(issue)));
  if (!run.sessionId) return plan().park('discussion_plan_unattributed', await strayCommits(issue));

  const heading = `Plan for #${issue.number}`;
  const [tip] = await issue.git.history.recent(head, 1);
  const title = asTitle(issue, tip?.subject ?? '') || heading;
  const body = paragraphs(
    heading,
    `\`${path}\` is what was agreed in that discussion.`,
    generatedBy(factsOf(issue).discussion_agent ?? run.backend, run.sessionId),
  );
  const offered = await offer(issue, {
    head,
    requirements: run.requirements,
    opens: { title, body },
    ifRefused: 'discussion_push_failed',
    landing: plan().set({ discussion_plan_path: path }),
  });
  return offered.terms.park
    ? plan().park('discussion_push_failed', `\`${issue.branch}\` has commits on GitHub that the plan was not built on.`)
    : offered.set({ discussion_plan_sha: head }).change({ unset: ['merged_at', 'closed_without_merge_at'] });
}

/** Every commit counts, since a file that one adds and the next removes would still be pushed. */
async function flawIn(issue: Issue, head: string): Promise<string | undefined> {
  const { history } = issue.git;
  const path = planPath(issue);
  const { base } = await issue.git.remote();
  const touched = await history.touchedPaths(head, base);
  const others = touched.filter((other) => other !== path);
  if (others.length > 0) return `Besides \`${path}\`, the branch changes:\n\n${pathList(others)}`;
  const isPlan = touched.length > 0 && (await history.hasRegularFile(head, path));
  return isPlan ? undefined : `The branch does not add or change \`${path}\` as a regular file.`;
}
