import { definePlugin } from '@org/registry';
import { adjudication } from './adjudication.ts';
import { authorizeOversized } from './authorization.ts';
import { cycleKeeper } from './cycle-keeper.ts';
import { lateFacts } from './facts.ts';
import { gate, gateParks, MAX_ADDED_LINES, SIZE_GATE_EXCLUDE } from './gate.ts';
import { movingOver } from './moving-over.ts';
import { restart } from './restart.ts';

export default definePlugin({
  name: 'late-split',
  checks: [{ on: 'push', decide: gate }],
  guards: [restart, movingOver, cycleKeeper, adjudication],
  commands: [authorizeOversized],
  parks: gateParks,
  state: lateFacts,
  settings: [MAX_ADDED_LINES, SIZE_GATE_EXCLUDE],
});
