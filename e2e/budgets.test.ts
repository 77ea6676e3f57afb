import { OPERATOR, requestChanges, type Script } from '@org/testing';
import { expect, test } from 'vitest';
import { atWrite, crash, inTurn, runsGiven, STRAIGHT_THROUGH, worldWith } from './setup.ts';

const asks = () => 'Which file?';

test('RUN-4 RUN-5 OBS-2 at the run limit it parks, and a grant lets the waiting reply through to the one it was for', async () => {
  const world = await worldWith({
    script: inTurn('validating', () => 'VERDICT: APPROVED'),
    settings: { MAX_AGENT_RUNS_PER_ISSUE: '3' },
  });
  const issue = world.file();
  await world.settle();
  issue.reply('Run the checks this time.');
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['agent_run_limit', 3]);

  for (const count of ['0', '51', 'two', '1']) {
    issue.reply(`/orchestrator add-agent-runs ${count}`);
    await world.settle();
  }
  expect(issue.posts.filter((post) => post.includes('a number from 1 to 50'))).toHaveLength(3);
  expect(runsGiven(issue, 'Run the checks').map(({ role }) => role)).toEqual(['developer']);
  expect([issue.labels, issue.park, issue.state['agent_run_allowance']]).toEqual([
    ['workflow:validating'],
    'agent_run_limit',
    4,
  ]);

  const phasesOf = (name: string) => world.events().flatMap(({ event, phase }) => (event === name ? [phase] : []));
  expect(phasesOf('agent_run_budget').slice(6)).toEqual(['exhausted', 'extended', 'reserved', 'started', 'exhausted']);
  expect([phasesOf('agent_run_limit'), phasesOf('agent_spawn').length]).toEqual([
    ['delivered', 'granted', 'delivered'],
    4,
  ]);

  await issue.merge();
  await world.settle();
  expect([issue.labels, issue.park]).toEqual([['done'], undefined]);
});

test('RUN-4 with no run limit, runs are still counted', async () => {
  const world = await worldWith({ settings: { MAX_AGENT_RUNS_PER_ISSUE: '0' } });
  const issue = world.file();
  await world.settle();
  expect([issue.state['agent_runs_used'], issue.pings.length]).toEqual([4, 1]);
});

test('RUN-6 the review cap parks before a charge, and one comment lifts it once', async () => {
  const script: Script = (call) => (call.role === 'reviewer' ? requestChanges(call) : undefined);
  const world = await worldWith({ script, settings: { MAX_REVIEW_ROUNDS: '2' } });
  const issue = world.file();
  await world.settle();
  expect([issue.park, issue.state['agent_runs_used']]).toEqual(['review_cap', 6]);
  issue.reply('/orchestrator add-review-rounds 2');
  issue.reply('/orchestrator add-review-rounds 1');
  await world.settle();
  await world.settle();
  expect([issue.park, issue.state['agent_runs_used']]).toEqual(['review_cap', 8]);
});

test('RUN-7 RUN-8 RUN-6 RUN-2 fresh attempts share a daily budget, which only continue lifts, for one attempt', async () => {
  const world = await worldWith({ script: inTurn('decomposing', asks, asks), settings: { MAX_RETRIES_PER_DAY: '1' } });
  const issue = world.file();
  await world.settle();
  issue.reply('Any.');
  await world.settle({ DECOMPOSE_AGENT: 'codex' });
  expect([issue.park, issue.runs[1]]).toMatchObject([
    'decomposer_question',
    { backend: 'claude', resumed: 'session-1' },
  ]);

  issue.edit({ body: 'Any file at all.' });
  await world.settle();
  issue.edit({ body: 'Any file, really.' });
  issue.editState({ retry_window_start: '2020-01-01T00:00:00+00:00' });
  await world.settle({ MAX_RETRIES_PER_DAY: '9' });
  expect([issue.park, issue.state['agent_runs_used']]).toEqual(['retry_cap', 2]);

  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.labels, issue.park, issue.runs.length]).toEqual([['workflow:implementing'], 'retry_cap', 3]);
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.state['retry_count'], issue.pings.length]).toEqual([0, 1]);
});

test('RUN-7 attempts count for 24 hours', async () => {
  const world = await worldWith({ script: asks });
  const issues = [23, 25].map((hours) => {
    const issue = world.file({ labels: ['workflow:implementing'] });
    const start = new Date(Date.now() - hours * 3_600_000).toISOString();
    issue.editState({ rev: 1, retry_count: 3, retry_window_start: start });
    return issue;
  });
  await world.settle();
  expect(issues.map(({ runs, state }) => [runs.length, state['retry_count']])).toEqual([
    [0, 3],
    [1, 1],
  ]);
});

test.for([
  { next: 'decomposing', charged: 1 },
  { next: 'implementing', charged: 2 },
])(
  'RUN-3 after a crash between the decomposer’s charge and its start, a run in $next makes it $charged',
  async ({ next, charged }) => {
    const world = await worldWith({ script: asks });
    const issue = world.file();
    atWrite(world, /^PATCH .*agent_runs_used/, () => crash(world, () => issue.relabel(`workflow:${next}`)));
    await world.settle();
    expect([world.daemons.length, issue.runStages, issue.state['agent_runs_used']]).toEqual([2, [next], charged]);
  },
);

test('D15 an issue stops at its cost ceiling, with unpriced runs at the fallback rate, until the ceiling is raised', async () => {
  const world = await worldWith({
    settings: { MAX_COST_PER_ISSUE_USD: '$0.10', UNPRICED_USD_PER_MILLION_TOKENS: '1000' },
  });
  const issue = world.file();
  await world.settle();
  expect([issue.park, issue.runs.length, issue.posts.at(-1)]).toEqual([
    'cost_limit',
    3,
    expect.stringContaining('$0.14'),
  ]);
  await world.settle({ MAX_COST_PER_ISSUE_USD: '1' });
  expect([issue.runStages, issue.pings.length]).toEqual([STRAIGHT_THROUGH, 1]);
});

test('D15 continue buys one run past the cost ceiling', async () => {
  const world = await worldWith({ settings: { MAX_COST_PER_ISSUE_USD: '0.01' } });
  const issue = world.file();
  await world.settle();
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['cost_limit', 2]);
});

test('D15 the daily ceiling holds all issues across a restart, and mentions nobody', async () => {
  const world = await worldWith({ settings: { MAX_COST_PER_DAY_USD: '0.02' } });
  const issues = [world.file(), world.file()];
  await world.settle();
  issues.push(world.file());
  await world.settle();
  expect([world.agents.runs.length, ...issues.map(({ park }) => park)]).toEqual([
    2,
    ...issues.map(() => 'daily_cost_limit'),
  ]);
  expect(issues.flatMap(({ posts }) => posts).join()).not.toContain(`@${OPERATOR}`);
  await world.settle({ MAX_COST_PER_DAY_USD: '' });
  expect(issues.map(({ pings }) => pings.length)).toEqual([1, 1, 1]);
});
