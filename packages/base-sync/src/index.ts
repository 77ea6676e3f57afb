import { definePlugin } from '@org/registry';
import { beforePull } from './before-pull.ts';
import { followBase } from './follow-base.ts';
import { BASE_SYNC } from './policy.ts';
import { rewrittenBase } from './rewritten-base.ts';

export default definePlugin({
  name: 'base-sync',
  guards: [rewrittenBase, followBase, beforePull],
  settings: [BASE_SYNC],
});
