import { definePlugin, type PullRule } from '@org/registry';

const LABEL = 'workflow:community_contribution';

const community: PullRule = {
  name: 'community',
  decide({ author, labels, mentions }) {
    const isOutsider = !author.trusted && !author.self && !author.bot;
    if (!isOutsider || labels.some((label) => label.toLowerCase() === LABEL)) return undefined;
    const comment = `:wave: ${mentions} This is a community contribution. No agent will touch it, so it needs a person's review.`;
    return { comment, label: LABEL };
  },
};

export default definePlugin({
  name: 'community',
  pullRules: [community],
  labels: [{ name: LABEL, color: '7057ff', description: 'A pull request by somebody outside the allowlist' }],
});
