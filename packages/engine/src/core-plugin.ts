import { deliveryFacts, deliveryParks, deliverySettings } from '@org/delivery';
import { familyFacts } from '@org/family';
import { commonFacts, definePlugin } from '@org/registry';
import { failureParks } from './failures.ts';
import { addAgentRuns, budgetParks } from './jobs/budget.ts';
import { refusalParks } from './jobs/refusals.ts';
import { workspaceParks } from './jobs/workspace.ts';
import { adoptionParks } from './moving-over/adopt.ts';
import { engineParks } from './parks.ts';
import { pluginParks } from './plugins/guarded.ts';
import { publicationParks } from './publication.ts';
import { engineSettings } from './settings.ts';
import { engineFacts } from './state.ts';
import { outsiderParks } from './trust/outsiders.ts';

/** What the engine and the shared rules declare. Every registry starts with it. */
export const corePlugin = definePlugin({
  name: 'core',
  state: { ...commonFacts, ...deliveryFacts, ...familyFacts, ...engineFacts },
  parks: {
    ...deliveryParks,
    ...publicationParks,
    ...budgetParks,
    ...refusalParks,
    ...workspaceParks,
    ...failureParks,
    ...outsiderParks,
    ...adoptionParks,
    ...pluginParks,
    ...engineParks,
  },
  settings: [...engineSettings, ...deliverySettings],
  commands: [addAgentRuns],
});
