import { developerResult, owesReport, untidy } from '@org/delivery';
import { implementPrompt } from '@org/prompts';
import { definePlugin, defineStage, job, plan, type Issue, type Patch } from '@org/registry';

const opened = plan()
  .comment([':sparkles: The work is up for review in #', { fact: 'pr_number' }, '.'])
  .set({ review_round: 0, retry_count: 0, retry_window_start: null })
  .advance();

const implementing = defineStage({
  name: 'implementing',
  color: '1d76db',
  description: 'The developer is at work',
  next: 'validating',
  traits: { delivering: true },
  parks: {
    stale_recovered_work: {
      summary: 'The branch has commits from before the requirements changed, and no session that knows them.',
      remedy: 'Say whether they should be kept.',
      endsOn: 'reply',
      replyTo: 'developer',
    },
  },

  async decide(issue) {
    const nobodyOfOursWorked = !issue.state.dev_agent && !issue.resumed;
    if (nobodyOfOursWorked && (await owesReport(issue))) {
      const found = `\`${issue.branch}\` already has commits, and no report describes them.`;
      // The change is taken in, or it would count as the reply.
      return issue.inbox.drift
        ? plan().change(issue.inbox.baseline).park('stale_recovered_work')
        : plan().park('report_undeliverable', found);
    }
    const record = await footing(issue);
    return job.agent('implemented', { role: 'developer', prompt: implementPrompt(issue), isAttempt: true, record });
  },

  results: {
    implemented: (issue, run) => developerResult(issue, run, { landing: () => opened, salvages: 'excused' }),
  },
});

/** A checkout with nothing of its own is brought to the tip of the base, so that is what the run builds on. */
async function footing(issue: Issue): Promise<Patch> {
  const { git } = issue;
  const [{ base, head: pushed }, checkout] = await Promise.all([git.remote(), git.checkout()]);
  return pushed || untidy(issue, checkout) || (await git.hasUnpublished()) ? {} : { built_on_sha: base };
}

export default definePlugin({ name: 'implementing', stages: [implementing] });
