import { offer, short, stoppedShort, untidy, withPublishedSubject } from '@org/delivery';
import { cut, documentationPrompt, paragraphs, quote, readNoChange } from '@org/prompts';
import { definePlugin, defineStage, job, plan, type AgentRun, type Issue, type Plan } from '@org/registry';

const documenting = defineStage({
  name: 'documenting',
  color: 'c2e0c6',
  description: 'The documentation is being brought up to date',
  next: 'in_review',
  transitions: ['validating'],
  traits: { delivering: true, needsPull: true, needsApproval: true, followsBase: true },

  async decide(issue) {
    if (await holdsOtherWork(issue)) {
      return plan()
        .commentOnPull(
          ':leftwards_arrow_with_hook: The checkout holds work that nobody has reviewed, so this goes back to review.',
        )
        .set({ approval: null })
        .goTo('validating');
    }
    const { base } = await issue.git.remote();
    return job.agent('documented', { role: 'developer', prompt: documentationPrompt(base) });
  },

  results: { documented },
});

/** Whatever this stage finds in the checkout goes out under the approval, so it must be this stage's own. */
async function holdsOtherWork(issue: Issue): Promise<boolean> {
  const { state, stage, git } = issue;
  if (state.dev_stage === stage.name) return false;
  return untidy(issue, await git.checkout()) !== undefined || git.hasUnpublished();
}

async function documented(issue: Issue, run: AgentRun): Promise<Plan> {
  const { head = '' } = run.after;
  const stop = stoppedShort(issue, run);
  if (stop) return stop;
  // The approval that this pass was for is gone, and the issue is about to go back to review.
  if (issue.inbox.drift) return plan();

  if (await issue.git.hasUnpublished()) {
    const rewrite = await withPublishedSubject(issue, head);
    const landing = plan()
      .commentOnPull(`:books: The documentation is updated in ${short(rewrite)}.`)
      .set({ docs_checked_sha: rewrite, docs_verdict: 'updated' })
      .advance();
    return offer(issue, { head, rewrite, requirements: run.requirements, keepsApproval: true, landing });
  }

  const unchanged = readNoChange(run.message);
  if (!unchanged) return plan().park('agent_question', quote(run.message));
  return plan()
    .about(head)
    .commentOnPull(
      paragraphs(':books: The documentation needs no change.', unchanged.reason && quote(cut(unchanged.reason, 2000))),
    )
    .set({ docs_checked_sha: head, docs_verdict: 'no_change' })
    .advance();
}

export default definePlugin({ name: 'documenting', stages: [documenting] });
