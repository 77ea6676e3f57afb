import { DECOMPOSE, greet } from '@org/delivery';
import { definePlugin, defineStage, setting, wait } from '@org/registry';

const PICKUP_LABEL = setting.text('PICKUP_LABEL', '', 'If set, only issues with this label are picked up.');

const pickup = defineStage({
  name: 'pickup',
  label: null,
  description: 'An open issue with no workflow label',
  next: 'decomposing',
  transitions: ['implementing'],

  admits(issue) {
    const wanted = issue.setting(PICKUP_LABEL).toLowerCase();
    return !wanted || issue.labels.some((label) => label.toLowerCase() === wanted);
  },

  decide(issue) {
    const { state } = issue;
    const isFromElsewhere = state.rev === undefined && Object.keys(state).length > 0;
    if (isFromElsewhere || (state.pickup_comment_id ?? state.agent_runs_used ?? state.issue_agent_runs)) {
      const why = 'it has been worked on, and has no label of a loaded stage';
      return { ...wait(why), onPerson: true, moves: 'Give it the label of the stage to carry on in.' };
    }
    return issue.setting(DECOMPOSE) ? greet(issue).advance() : greet(issue).goTo('implementing');
  },
});

export default definePlugin({ name: 'pickup', stages: [pickup], settings: [PICKUP_LABEL] });
