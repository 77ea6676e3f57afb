import { definePlugin, defineStage } from '@org/registry';
import { awaitTurn, seed } from './child.ts';
import { awaitChildren, parentParks } from './parent.ts';

const blocked = defineStage({
  name: 'blocked',
  color: 'b60205',
  description: 'Waiting for other issues of its family',
  transitions: ['ready', 'decomposing'],
  traits: { mayOwe: true },
  parks: parentParks,
  decide: (issue) =>
    issue.state.children?.length || !issue.state.parent_number ? awaitChildren(issue) : awaitTurn(issue),
});

const umbrella = defineStage({
  name: 'umbrella',
  color: 'ededed',
  description: 'Split into children, which are all the work there is',
  transitions: ['decomposing', 'done'],
  traits: { mayOwe: true },
  decide: awaitChildren,
});

export default definePlugin({ name: 'family', stages: [blocked, umbrella], guards: [seed] });
