import { DECOMPOSE, greet } from '@org/delivery';
import { definePlugin, defineStage, plan } from '@org/registry';

const ready = defineStage({
  name: 'ready',
  color: '0e8a16',
  description: 'Sized up, and about to be implemented',
  next: 'implementing',
  transitions: ['decomposing'],

  decide(issue) {
    if (!issue.inbox.drift) return greet(issue).advance();
    return issue.setting(DECOMPOSE) ? plan().goTo('decomposing') : plan().advance();
  },
});

export default definePlugin({ name: 'ready', stages: [ready] });
