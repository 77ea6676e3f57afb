import { DECOMPOSE, greet } from '@org/delivery';
import { definePlugin, defineStage, wait } from '@org/registry';

/** Labels that say "do not implement this", and that no stage here handles. */
const NOT_FOR_IMPLEMENTING = /^(question|discussion|workflow:(blocked|umbrella|resolving_conflict))$/i;

const pickup = defineStage({
  name: 'pickup',
  label: null,
  description: 'An open issue with no workflow label',
  next: 'decomposing',
  transitions: ['implementing'],

  decide(issue) {
    const { author, labels, state } = issue;
    if (!author.trusted) return wait('its author is not on the allowlist');
    if (labels.some((label) => NOT_FOR_IMPLEMENTING.test(label))) return wait('it is not labelled as work to do');
    if (state.pickup_comment_id ?? state.agent_runs_used ?? state.issue_agent_runs)
      return wait('its label was removed');
    return issue.setting(DECOMPOSE) ? greet(issue).advance() : greet(issue).goTo('implementing');
  },
});

export default definePlugin({ name: 'pickup', stages: [pickup] });
