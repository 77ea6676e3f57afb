import { DECOMPOSE, greet } from '@org/delivery';
import { definePlugin, defineStage, setting, wait } from '@org/registry';

const PICKUP_LABEL = setting.text('PICKUP_LABEL', '', 'If set, only issues with this label are picked up.');

/** Labels that say "do not implement this", and that no stage here handles. */
const NOT_FOR_IMPLEMENTING = /^(question|discussion)$/i;

const pickup = defineStage({
  name: 'pickup',
  label: null,
  description: 'An open issue with no workflow label',
  next: 'decomposing',
  transitions: ['implementing'],

  admits(issue) {
    const wanted = issue.setting(PICKUP_LABEL).toLowerCase();
    const labels = issue.labels.map((label) => label.toLowerCase());
    return (!wanted || labels.includes(wanted)) && !labels.some((label) => NOT_FOR_IMPLEMENTING.test(label));
  },

  decide(issue) {
    const { state } = issue;
    const isFromElsewhere = state.rev === undefined && Object.keys(state).length > 0;
    if (isFromElsewhere || (state.pickup_comment_id ?? state.agent_runs_used ?? state.issue_agent_runs)) {
      return wait('it has been worked on, and its label was removed');
    }
    return issue.setting(DECOMPOSE) ? greet(issue).advance() : greet(issue).goTo('implementing');
  },
});

export default definePlugin({ name: 'pickup', stages: [pickup], settings: [PICKUP_LABEL] });
