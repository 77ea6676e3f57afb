import { expect, test } from 'vitest';
import { obstacleFor, runIsolated, SCENARIO_TIMEOUT_MS } from './isolation.ts';
import type { Observed } from './records-scenario.ts';

const SETTINGS = {
  DECOMPOSE_AGENT: 'codex',
  DEV_AGENT: 'claude --model claude-opus-5-6',
  REVIEW_AGENT: 'opencode --model anthropic/claude-sonnet-4-5',
};

test("OBS-5 OBS-9 the real CLIs' steps and skills are recorded", { timeout: SCENARIO_TIMEOUT_MS }, async ({ skip }) => {
  const obstacle = obstacleFor('root');
  if (obstacle && process.env['CI']) throw new Error(obstacle);
  skip(obstacle !== undefined, obstacle);
  const scenario = new URL('records-scenario.ts', import.meta.url);
  const { trajectories, exits, toldOf } = await runIsolated<Observed>(scenario, SETTINGS, 'root');

  expect(trajectories.map(({ backend }) => backend)).toEqual(['codex', 'claude', 'opencode', 'claude']);
  for (const { steps, output } of trajectories) {
    expect(steps).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ kind: 'tool_call', content: expect.stringContaining('cat .agents/skills') }),
        expect.objectContaining({ kind: 'tool_result', content: expect.stringContaining('Do it well.') }),
        expect.objectContaining({ kind: 'assistant_message', content: output }),
      ]),
    );
  }
  // Each run prints its environment, which holds its key.
  expect(JSON.stringify(trajectories)).toContain('_KEY=***');
  expect(JSON.stringify(trajectories)).not.toMatch(/dummy-\w+-key/);
  expect(exits.slice(0, 2)).toMatchObject([
    {
      skills_available: toldOf,
      skill_levels: { mine: 'user', shared: 'user', older: 'project', release: 'project' },
      skills_evidence: { release: 'inferred' },
    },
    { skills_available: expect.arrayContaining(['triage']), skills_triggered: [], skills_incidental: ['release'] },
  ]);
});
