import { definePlugin } from '@org/registry';
import { SQUASH_ON_APPROVAL } from './approval-steps.ts';
import { addReviewRounds } from './review-cap.ts';
import { staleApproval } from './stale-approval.ts';
import { validating } from './validating.ts';

export default definePlugin({
  name: 'validating',
  stages: [validating],
  guards: [staleApproval],
  commands: [addReviewRounds],
  settings: [SQUASH_ON_APPROVAL],
});
