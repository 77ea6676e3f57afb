import { definePlugin } from '@org/registry';
import { ciFacts, ciParks, gateOnCi, watchCi } from './gate.ts';
import { ciSettings } from './settings.ts';

export default definePlugin({
  name: 'ci-feedback',
  checks: [
    { on: 'ready-ping', decide: gateOnCi },
    { on: 'pinged', decide: watchCi },
  ],
  parks: ciParks,
  state: ciFacts,
  settings: ciSettings,
});
