import { definePlugin } from '@org/registry';
import { ciFacts, ciParks, gateOnCi } from './gate.ts';
import { ciSettings } from './settings.ts';

export default definePlugin({
  name: 'ci-feedback',
  checks: [{ on: 'ready-ping', decide: gateOnCi }],
  parks: ciParks,
  state: ciFacts,
  settings: ciSettings,
});
