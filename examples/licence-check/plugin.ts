import type { PluginFactory } from 'orchestrator/plugin';

export default (({ defineStage, delivery, job, plan, prompts }) => ({
  name: 'licence-check',
  stages: [
    defineStage({
      name: 'licence_check',
      description: 'An agent is checking the licences of new dependencies',
      insert: { after: 'validating', before: 'documenting' },
      parks: {
        licence_problem: { summary: 'The licences need a look.', endsOn: ['reply', 'continue'], replyTo: 'reviewer' },
      },

      async decide(issue) {
        const { base } = await issue.git.remote();
        const prompt = `Does \`git diff ${base}...HEAD\` add a dependency under a copyleft licence? Change no file.
If it does not, or a comment on the issue allows it, answer only OK. Otherwise name it.`;
        return job.agent('judged', { role: 'reviewer', prompt });
      },

      results: {
        judged(_issue, run) {
          if (run.outcome !== 'answered') return plan().park('licence_problem', delivery.whyNoAnswer(run));
          if (!/(^|\n)OK\.?$/.test(run.message.trim()))
            return plan().park('licence_problem', prompts.quote(run.message));
          return plan().commentOnPull(':scales: The licences are fine.').advance();
        },
      },
    }),
  ],
})) satisfies PluginFactory;
