import { definePlugin } from '@org/registry';
import { catalog } from './catalog.ts';
import { skillUse, TRACK_SKILL_TRIGGERS } from './use.ts';

export default definePlugin({
  name: 'skills',
  settings: [TRACK_SKILL_TRIGGERS],
  surveys: [catalog],
  runReaders: [skillUse],
});
