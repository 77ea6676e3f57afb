import { developerResult, owesReport } from '@org/delivery';
import { implementPrompt } from '@org/prompts';
import { definePlugin, defineStage, job, plan } from '@org/registry';

const opened = plan()
  .comment([':sparkles: The work is up for review in #', { fact: 'pr_number' }, '.'])
  .set({ review_round: 0 })
  .advance();

const implementing = defineStage({
  name: 'implementing',
  color: '1d76db',
  description: 'The developer is at work',
  next: 'validating',
  traits: { delivering: true },

  async decide(issue) {
    const nobodyOfOursWorked = !issue.state.dev_agent && !issue.resumed;
    if (nobodyOfOursWorked && (await owesReport(issue))) {
      return plan().park(
        'report_undeliverable',
        `\`${issue.branch}\` already has commits, and no report describes them.`,
      );
    }
    return job.agent('implemented', { role: 'developer', prompt: implementPrompt(issue) });
  },

  results: {
    implemented: (issue, run) => developerResult(issue, run, { landing: () => opened, salvages: true }),
  },
});

export default definePlugin({ name: 'implementing', stages: [implementing] });
