import type { Card } from '@org/telemetry';
import { expect, test } from 'vitest';
import { Metrics } from './metrics.ts';
import { Pulse } from './pulse.ts';

test('metrics add up polls, runs, cost, parks and the issues of the repositories that are served', async () => {
  const [metrics, pulse, repo] = [new Metrics(), new Pulse('here'), 'acme/app'];
  pulse.polled(repo, 'No network.');
  for (const worked of [true, true, false]) metrics.polled(repo, worked);
  const run = { event: 'agent_exit', ts: '', repo, issue: 1, agent: 'claude', agent_role: 'developer', exit_code: 0 };
  metrics.count({ ...run, cost_usd: 0.5, input_tokens: 10 });
  metrics.count({ ...run, cost_usd: 0.25 });
  metrics.count({ ...run, timed_out: true });
  metrics.count({ ...run, event: 'park_awaiting_human', reason: 'a"b' });
  const cards = [repo, repo, 'acme/old'].map((one) => ({ repo: one, stage: 'fixing', status: 'running' }) as Card);

  const text = await metrics.text(cards, pulse.health());
  const who = 'repo="acme/app",backend="claude",role="developer"';
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'orchestrator_issues{repo="acme/app",stage="fixing",status="running"} 2',
      'orchestrator_repository_up{repo="acme/app"} 0',
      '# TYPE orchestrator_polls_total counter',
      'orchestrator_polls_total{repo="acme/app",result="ok"} 2',
      'orchestrator_polls_total{repo="acme/app",result="error"} 1',
      `orchestrator_agent_runs_total{${who},result="ok"} 2`,
      `orchestrator_agent_runs_total{${who},result="timeout"} 1`,
      `orchestrator_agent_cost_usd_total{${who}} 0.75`,
      `orchestrator_agent_unpriced_runs_total{${who}} 1`,
      `orchestrator_agent_tokens_total{${who},kind="input"} 10`,
      String.raw`orchestrator_parks_total{repo="acme/app",reason="a\"b"} 1`,
    ]),
  );
  expect(text).not.toContain('acme/old');
});
