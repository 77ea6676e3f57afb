import type { Journey } from '@org/testing';
import { expect, test } from 'vitest';
import { harmsOf, LONG } from './crashes.ts';
import { LICENCE_CHECK } from './licence-check.ts';
import { cli } from './setup.ts';

const throughTheStage: Journey = {
  cli,
  settings: { ORCHESTRATOR_PLUGINS: LICENCE_CHECK, DECOMPOSE: 'off' },
  // Other journeys cover the writes before the review and after the stage.
  spares: ({ agents }) => !['validating', 'licence_check'].includes(agents.runs.at(-1)?.stage ?? ''),
  script({ stage, prompt }) {
    if (stage !== 'licence_check') return undefined;
    return prompt.includes('We may use it.') ? 'OK' : 'readline is under the GPL.';
  },
  async play(world) {
    const issue = world.file();
    await world.settle();
    expect([issue.labels, issue.park]).toEqual([['workflow:licence_check'], 'licence_problem']);
    issue.reply('We may use it.');
    await world.settle();
    expect(issue.runStages).toEqual(['implementing', 'validating', 'licence_check', 'licence_check', 'documenting']);
    expect(issue.pings).toHaveLength(1);
  },
};

test('PLUG-3 a fault at any write does no harm to a custom stage, its park or its hand-over', LONG, async () => {
  expect(await harmsOf(throughTheStage)).toEqual([]);
});
