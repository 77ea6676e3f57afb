import { definePlugin, defineStage, wait, type Stage } from '@org/registry';
import { endings, pullRequired } from './guards.ts';

function terminal(name: string, color: string, description: string): Stage {
  return defineStage({
    name,
    label: name,
    color,
    description,
    traits: { terminal: true },
    decide: () => wait('it has ended'),
  });
}

export default definePlugin({
  name: 'endings',
  stages: [terminal('done', 'cccccc', 'Merged'), terminal('rejected', '5c0000', 'Closed without a merge')],
  guards: [endings, pullRequired],
});
