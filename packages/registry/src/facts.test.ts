import * as v from 'valibot';
import { expect, test } from 'vitest';
import { commonFacts, timestamp } from './facts.ts';

test.each<[keyof typeof commonFacts, unknown, boolean]>([
  ['branch', 'orchestrator/acme__.github/issue-1', true],
  ['branch', 'orchestrator/issue-1', true],
  ['branch', 'main', false],
  ['branch', 'orchestrator/../main', false],
  ['branch', 'orchestrator/x:refs/heads/main', false],
  ['dev_session_id', '43a26c38-9fcd-4f4d-b446-b3886be72c6c', true],
  ['dev_session_id', '--help', false],
  ['pr_number', '9', false],
  ['agent_runs_used', -1, false],
  ['created_at', '2027-01-02T09:52:07+00:00', true],
  ['created_at', 'yesterday', false],
])('D7 %s may be %j: %s', (key, value, allowed) => {
  expect(v.is(commonFacts[key], value)).toBe(allowed);
});

test('times are spelt in whole seconds, with an offset', () => {
  expect(timestamp(Date.UTC(2027, 0, 2, 9, 52, 7, 999))).toBe('2027-01-02T09:52:07+00:00');
});
