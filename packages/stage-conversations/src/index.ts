import { definePlugin } from '@org/registry';
import { discussion, discussionEnded } from './discussion.ts';
import { handOver, planSettled } from './hand-over.ts';
import { question, questionClosed } from './question.ts';

export default definePlugin({
  name: 'conversations',
  stages: [question, discussion],
  guards: [questionClosed, discussionEnded, planSettled, handOver],
});
