import { appendFileSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeSample } from '../../bench/sample.ts';
import { queriesOn } from './queries.ts';

const MONDAY = Date.parse('2026-03-02T00:00:00Z') / 1000;
const [HOUR, DAY] = [3600, 86_400];
const WEEK = { from: MONDAY, to: MONDAY + 7 * DAY };

const at = (hours: number) => new Date((MONDAY + hours * HOUR) * 1000).toISOString().replace('.000', '');
const event = (name: string, fields = {}) => ({
  ts: at(1),
  repo: 'acme/app',
  issue: 1,
  stage: 'implementing',
  event: name,
  ...fields,
});
const run = (fields = {}) =>
  event('agent_exit', { backend: 'claude', agent_role: 'developer', exit_code: 0, cost_usd: 1, ...fields });
const lines = (...records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

function filesWith(contents: Record<string, string> = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'dashboard-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const files = {
    analytics: join(directory, 'analytics'),
    audit: join(directory, 'audit'),
    trajectories: join(directory, 'trajectories'),
  };
  for (const [name, text] of Object.entries(contents)) writeFileSync(join(directory, name), text);
  return { ...files, queries: queriesOn(files) };
}

const A_WEEK = lines(
  run({
    cost_usd: 4,
    input_tokens: 1,
    output_tokens: 20,
    cache_read_tokens: 300,
    cache_write_tokens: 4000,
    cached_tokens: 50_000,
  }),
  run({ ts: at(23), stage: 'fixing', review_round: 1, cost_usd: 1.5, exit_code: 1, duration_s: 30 }),
  run({ ts: at(25), issue: 2, backend: 'codex', review_round: 9, cost_usd: undefined, timed_out: true }),
  run({ ts: at(50), repo: 'acme/api', cost_usd: 0.5 }),
  run({ ts: at(7 * 24), cost_usd: 100 }),
  event('stage_enter', { ts: at(2), stage: 'done' }),
  event('stage_enter', { ts: at(26), stage: 'done' }),
  event('stage_enter', { ts: at(51), stage: 'done', repo: 'acme/api' }),
  event('stage_enter', { stage: 'rejected', issue: 2 }),
  event('park_awaiting_human', { reason: 'agent_question' }),
  event('stage_evaluation', { result: 'ok' }),
  event('stage_evaluation', { result: 'error' }),
);

test('DASH-4 spend, rework, reliability and resolved issues add up', () => {
  const { total, by, costliest, overTime, parks, lastRuns } = filesWith({ analytics: A_WEEK }).queries.analytics(WEEK);
  const costs = (groups) => groups.map(({ name, costUsd }) => `${name} ${costUsd}`);
  const values = (series) => Object.fromEntries(series.map((one) => [one.name, one.values.join(' ')]));
  expect(total).toEqual({
    runs: 4,
    failed: 2,
    timedOut: 1,
    stopped: 0,
    unpriced: 1,
    costUsd: 6,
    reworkUsd: 1.5,
    tokens: 4321,
    seconds: 30,
    resolved: 2,
    passErrors: 1,
  });
  expect([by.stage, by.round, by.repo, by.backend].map(costs)).toEqual([
    ['implementing 4.5', 'fixing 1.5'],
    ['0 4.5', '1 1.5', '5+ 0'],
    ['acme/app 5.5', 'acme/api 0.5'],
    ['claude 6', 'codex 0'],
  ]);
  expect(costliest.map(({ repo, issue }) => `${repo}#${issue}`)).toEqual(['acme/app#1', 'acme/api#1', 'acme/app#2']);
  expect(values([...overTime.cost, ...overTime.runs, ...overTime.resolved])).toEqual({
    claude: '5.5 0 0.5 0 0 0 0',
    codex: '0 0 0 0 0 0 0',
    succeeded: '1 0 1 0 0 0 0',
    failed: '1 0 0 0 0 0 0',
    'timed out': '0 1 0 0 0 0 0',
    stopped: '0 0 0 0 0 0 0',
    resolved: '0 1 1 0 0 0 0',
  });
  expect(parks).toEqual([{ name: 'agent_question', count: 1 }]);
  expect(lastRuns.map(({ ts }) => ts)).toEqual([at(50), at(25), at(23), at(1)]);
});

test("filters narrow the figures, and days and hours are the viewer's", () => {
  const { analytics } = filesWith({ analytics: A_WEEK }).queries;
  const spend = (filter) => analytics(filter).total.costUsd;
  const filters = [
    {},
    { repo: 'acme/api' },
    { stage: 'fixing' },
    { ...WEEK, issue: 1 },
    { event: 'stage_enter' },
    { repo: 'no/such' },
    { from: WEEK.to, to: WEEK.from },
  ];
  expect(filters.map(spend)).toEqual([106, 0.5, 1.5, 6, 0, 0, 0]);
  expect(analytics({ stage: 'fixing' }).total.resolved).toBe(2);

  const busyHours = (filter) => analytics(filter).week.flatMap((count, hour) => (count ? [hour] : []));
  expect(busyHours(WEEK)).toEqual([1, 23, 25, 50]);
  expect(busyHours({ ...WEEK, zone: -2 * HOUR })).toEqual([21, 23, 48, 167]);
  expect(busyHours({ event: 'park_awaiting_human' })).toEqual([1]);
  expect(analytics({ ...WEEK, zone: 2 * HOUR }).overTime.cost[0].values.slice(0, 3)).toEqual([4, 1.5, 0.5]);
  expect([1, 30, 300].map((days) => analytics({ from: MONDAY, to: MONDAY + days * DAY }).overTime.step)).toEqual([
    HOUR,
    DAY,
    7 * DAY,
  ]);
});

test("a run's outcome overrules its exit code, and a fix or a conflict is rework in any round", () => {
  const analytics = lines(
    run({ outcome: 'failed', exit_code: 0, stage: 'fixing' }),
    run({ outcome: 'failed', exit_code: 0, stage: 'resolving_conflict', cost_usd: 2 }),
    run({ outcome: 'answered', exit_code: 143, timed_out: true, stage: 'validating', review_round: 1, cost_usd: 4 }),
    run({ outcome: 'stopped', exit_code: 143, cost_usd: 8 }),
  );
  expect(filesWith({ analytics }).queries.analytics({}).total).toMatchObject({
    failed: 2,
    timedOut: 0,
    stopped: 1,
    reworkUsd: 7,
  });
});

test('a skill counts once in a session, and one that only the catalog has is listed', () => {
  const offered = { skills_available: ['lint', 'tests'] };
  const analytics = lines(
    event('repo_skill_catalog', { issue: 0, skills_available: ['removed'] }),
    event('repo_skill_catalog', { issue: 0, skills_available: ['idle'], skill_levels: { idle: 'project' } }),
    run({ ...offered, session_id: 'one', skills_triggered: ['tests'] }),
    run({ ...offered, session_id: 'one', skills_triggered: ['lint', 'tests'] }),
    run({ ...offered, session_id: 'two', skills_incidental: ['lint'], skill_levels: { lint: 'user' } }),
    run({ skills_triggered: ['tests'] }),
    run({ session_id: 'untracked' }),
  );
  expect(filesWith({ analytics }).queries.analytics({}).skills).toEqual({
    sessions: 3,
    uses: [
      { name: 'tests', offered: 3, used: 2, mentioned: 0 },
      { name: 'lint', level: 'user', offered: 2, used: 1, mentioned: 1 },
      { name: 'idle', level: 'project', offered: 0, used: 0, mentioned: 0 },
    ],
  });
});

test('DASH-4 it follows a file that is torn, appended to, replaced, rewritten and removed', () => {
  const { analytics: path, queries } = filesWith();
  const seen = () => {
    const { total, file, lastRuns } = queries.analytics({});
    return [total.costUsd, file.unreadable, lastRuns[0]?.['cost_usd']];
  };
  expect(seen()).toEqual([0, 0, undefined]);
  const torn = lines(run({ cost_usd: 2 }));
  writeFileSync(path, `\uFEFF${lines(run()).replace('\n', '\r\n\r\n')}${torn.slice(0, 40)}`);
  expect(seen()).toEqual([1, 0, 1]);
  appendFileSync(path, torn.slice(40));
  expect(seen()).toEqual([3, 0, 2]);
  appendFileSync(
    path,
    `${torn.slice(0, 40)}\nnot json\n${lines({ event: 'agent_exit', cost_usd: 9 }, run({ cost_usd: 4, models: ['é'.repeat(400_000)] }))}`,
  );
  expect(seen()).toEqual([7, 3, 4]);
  writeFileSync(`${path}.new`, lines(run({ cost_usd: 8 })));
  renameSync(`${path}.new`, path);
  expect(seen()).toEqual([8, 0, 8]);
  writeFileSync(path, lines(run({ cost_usd: 5 }), run({ cost_usd: 6 })));
  expect(seen()).toEqual([11, 0, 6]);
  rmSync(path);
  expect(seen()).toEqual([0, 0, undefined]);
  mkdirSync(path);
  expect(seen).toThrow(`${path} is not a file`);
});

test('a file of many chunks loses nothing, and the lists keep to their lengths', () => {
  const { analytics: path, queries } = filesWith();
  const spend = writeSample(path, { records: 20_000, days: 10 });
  const { file, total, lastRuns, costliest } = queries.analytics({});
  expect([file, lastRuns.length, costliest.length]).toEqual([{ records: 20_000, unreadable: 0 }, 100, 10]);
  expect(total.costUsd).toBeCloseTo(spend, 6);
});

test("an issue's history has each event of both files once, without the routine ones", () => {
  const both = [event('stage_enter'), run(), event('agent_run_budget', { phase: 'reserved' })];
  const { queries } = filesWith({
    analytics: lines(
      ...both,
      event('stage_evaluation', { result: 'ok' }),
      run({ issue: 2 }),
      event('terminal_artifact_cleanup', { ts: at(3) }),
    ),
    audit: lines(both[0], event('agent_spawn'), both[1], both[2], event('pr_opened', { ts: at(2) })),
  });
  const { events, total } = queries.history({ repo: 'acme/app', issue: 1 });
  expect(events.map((one) => one['event'])).toEqual([
    'terminal_artifact_cleanup',
    'pr_opened',
    'agent_exit',
    'agent_spawn',
    'stage_enter',
  ]);
  expect([total.runs, total.costUsd]).toEqual([1, 1]);
});

test('runs are filtered and searched by their texts, and keep their ids when older ones are pruned', () => {
  const trajectory = (fields) =>
    event('agent_trajectory', { agent_role: 'developer', run_usage: { cost_usd: 1, input_tokens: 5 }, ...fields });
  const last = trajectory({
    issue: 2,
    agent_role: 'reviewer',
    steps: [{ kind: 'tool_call', content: 'grep "Größe" (a.*' }],
  });
  const older = Array.from({ length: 200 }, (_, index) => trajectory({ output: `Answer ${index}` }));
  const { trajectories: path, queries } = filesWith({ trajectories: `${lines(...older, last)}{"ts":` });
  const { total, latest } = queries.runs({});
  expect([total, latest.length]).toEqual([{ runs: 201, toolCalls: 1, tokens: 1005, costUsd: 201 }, 200]);
  const filters = [
    { role: 'reviewer' },
    { issue: 1 },
    { text: '"größe" (a.*' },
    { text: 'content' },
    { text: 'answer 19' },
    { to: MONDAY },
  ];
  expect(filters.map((filter) => queries.runs(filter).total.runs)).toEqual([1, 200, 1, 0, 11, 0]);

  writeFileSync(path, lines(last));
  expect([queries.run(latest[0].id)?.record, queries.run(latest[1].id)]).toEqual([last, undefined]);
});
