import * as v from 'valibot';
import { expect, test } from 'vitest';
import { plan, stepsSchema } from './plan.ts';

test('a plan keeps its steps in order, and they survive being stored', () => {
  const { steps, terms } = plan()
    .goTo('fixing')
    .comment('Hello', { saveIdAs: 'pickup_comment_id' })
    .record({ dev_agent: 'claude' })
    .commentOnPull(['Report:', { fact: 'candidate.report' }])
    .set({ pr_number: null })
    .emit('greeted', { round: 1 })
    .park('stuck');
  expect(v.parse(stepsSchema, JSON.parse(JSON.stringify(steps)))).toEqual({
    effects: [
      { kind: 'comment', on: 'issue', body: ['Hello'], saveIdAs: 'pickup_comment_id' },
      { kind: 'comment', on: 'pull', body: ['Report:', { fact: 'candidate.report' }] },
    ],
    to: 'fixing',
    changes: [{ set: { pr_number: null } }],
    events: [{ event: 'greeted', round: 1 }],
  });
  expect(terms).toEqual({ records: [{ set: { dev_agent: 'claude' } }], park: { reason: 'stuck', detail: '' } });
});

test('building on a plan leaves it as it was', () => {
  const shared = plan();
  shared.comment('Hello').advance();
  shared.record({ pr_number: 1 }).park('stuck');
  expect(shared).toEqual(plan());
});
