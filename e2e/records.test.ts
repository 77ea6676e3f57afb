import { existsSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { manifest, PLANTED_SECRET, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { freePort } from './free-port.ts';
import { plant } from './sandboxed.ts';
import { forever, usePlugin, worldWith } from './setup.ts';

const LIVE = 'live/acme%2Fapp@1.jsonl';
const DAY_MS = 86_400_000;

const jsonl = (records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const named = (world: World, file: string, name: string) => world.events(file).filter(({ event }) => event === name);
const modeOf = (world: World, file: string) => statSync(world.path(`logs/${file}`)).mode & 0o777;
const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS).toISOString();

const call = (name: string, input: object) => ({
  type: 'assistant',
  message: { id: name, content: [{ type: 'tool_use', id: name, name, input }] },
});
const output = (content: string) => ({ type: 'user', message: { content: [{ type: 'tool_result', content }] } });

test('OBS-5 OBS-8 OBS-9 a long run is recorded in bounds, with no part of a secret, and its skills are counted', async () => {
  const password = 'pass/word-of-the-database';
  const stdout = jsonl([
    { type: 'system', subtype: 'init', session_id: 's1', tools: ['Bash', 'Skill'], skills: ['triage'] },
    call('Bash', { command: `echo ${PLANTED_SECRET} ${password}` }),
    // The secret lies across the first cut.
    output(`${'a'.repeat(1990)}${PLANTED_SECRET}${'z'.repeat(9000)}`),
    ...Array.from({ length: 400 }, () => output('x'.repeat(4000))),
    call('Skill', { skill: 'triage' }),
    { type: 'result', session_id: 's1', result: `${PLANTED_SECRET}\n\n${manifest()}` },
  ]);
  const world = await worldWith({
    files: { '.claude/skills/triage/SKILL.md': '.', '.claude/skills/triage/deep/SKILL.md': '.' },
    settings: {
      TRAJECTORY_LOG_PATH: 'on',
      TRACK_SKILL_TRIGGERS: 'on',
      MAX_AGENT_RUNS_PER_ISSUE: '1',
      ANALYTICS_DB_URL: `postgresql://app:${encodeURIComponent(password)}@127.0.0.1/app`,
    },
    script: () => ({ stdout }),
  });
  usePlugin(world, `() => ({ name: 'broken', runReaders: [() => { throw new Error('Oh dear.'); }] })`);
  plant(world.path('logs/trajectories.jsonl'), '');
  world.file({ body: `Use ${PLANTED_SECRET}.` });
  expect((await world.settle()).stderr).toContain('Oh dear.');

  const [trajectory, ...others] = world.events('trajectories.jsonl');
  expect(others).toEqual([]);
  expect(trajectory).toMatchObject({
    event: 'agent_trajectory',
    issue: 1,
    stage: 'decomposing',
    backend: 'claude',
    session_id: 's1',
    user_input: expect.stringContaining('Use ***.'),
    output: expect.stringMatching(/^\*\*\*\n/),
    tools: ['Bash', 'Skill'],
    skills_triggered: ['triage'],
    truncated: true,
  });
  expect((trajectory?.['steps'] as object[] | undefined)?.slice(0, 2)).toMatchObject([
    { kind: 'tool_call', name: 'Bash', content: 'echo *** ***', turn: 1 },
    { content: `${'a'.repeat(1990)}***zzzzzzz\n[… 6993 characters left out …]\n${'z'.repeat(2000)}` },
  ]);
  expect(statSync(world.path('logs/trajectories.jsonl')).size / 200_000).toSatisfy((n: number) => n > 0.97 && n <= 1);

  const live = world.events(LIVE);
  expect([...live.slice(0, 2), ...live.slice(-3)]).toMatchObject([
    { kind: 'start', role: 'decomposer', backend: 'claude', stage: 'decomposing' },
    { name: 'gap' },
    { kind: 'tool_call', name: 'Skill' },
    { kind: 'assistant_message' },
    { kind: 'end', exit_code: 0, outcome: 'answered' },
  ]);
  expect([modeOf(world, LIVE), modeOf(world, 'trajectories.jsonl')]).toEqual([0o600, 0o600]);

  expect(named(world, 'analytics.jsonl', 'agent_exit')).toMatchObject([
    { skills_available: ['triage'], skills_triggered_count: 1, skills_evidence: { triage: 'confirmed' } },
  ]);
  expect(named(world, 'events.jsonl', 'skill_triggered')).toMatchObject([
    { skill: 'triage', agent: 'claude', agent_role: 'decomposer', review_round: 0 },
  ]);
  expect(named(world, 'analytics.jsonl', 'repo_skill_catalog')).toMatchObject([
    {
      issue: 0,
      base_branch: 'main',
      remote_name: 'origin',
      skills_available: ['triage'],
      skill_paths: { triage: ['.claude/skills/triage/SKILL.md'] },
      skill_levels: { triage: 'project' },
    },
  ]);
  expect([
    named(world, 'events.jsonl', 'repo_skill_catalog'),
    named(world, 'analytics.jsonl', 'skill_triggered'),
  ]).toEqual([[], []]);
});

test('OBS-1 OBS-5 codex skills have levels, though neither the live file nor the trajectory can be written', async () => {
  const world = await worldWith({
    files: { '.agents/skills/release/SKILL.md': '.' },
    settings: {
      TRAJECTORY_LOG_PATH: 'on',
      TRACK_SKILL_TRIGGERS: 'on',
      MAX_AGENT_RUNS_PER_ISSUE: '1',
      DECOMPOSE_AGENT: 'codex',
    },
  });
  for (const name of ['release', 'mine', '.system/installer'])
    plant(world.path(`home/.codex/skills/${name}/SKILL.md`), '.');
  for (const path of ['live', 'trajectories.jsonl/in-the-way']) plant(world.path(`logs/${path}`), '');
  const issue = world.file();
  const { stderr } = await world.settle();

  expect(stderr.match(/The (live file|trajectory) was not written/g)).toHaveLength(2);
  expect(issue.labels).toEqual(['workflow:implementing']);
  expect(named(world, 'analytics.jsonl', 'agent_exit').map((exit) => exit['skill_levels'])).toEqual([
    { release: 'project', mine: 'user', installer: 'harness' },
  ]);
});

test('OBS-10 serve prunes by each retention, spares the audit log, and clears issues that ended a week ago', async () => {
  const world = await worldWith({ settings: { TRAJECTORY_LOG_PATH: 'on', TRAJECTORY_RETENTION_DAYS: '5' } });
  const files = ['events.jsonl', 'analytics.jsonl', 'trajectories.jsonl'];
  const records = jsonl([100, 10, 1].map((age) => ({ ts: daysAgo(age), age })));
  for (const file of files) plant(world.path(`logs/${file}`), records);
  const cards = [
    { issue: 1, status: 'ended', at: daysAgo(8) },
    { issue: 2, status: 'ended', at: daysAgo(6) },
    { issue: 3, status: 'needs_you', at: daysAgo(8) },
    { issue: 4, status: 'needs_you', at: daysAgo(8), repo: 'acme/old' },
  ];
  const pathsOf = ({ issue, repo = 'acme/app' }) =>
    [`board/${encodeURIComponent(repo)}@${issue}.json`, `live/${encodeURIComponent(repo)}@${issue}.jsonl`].map((path) =>
      world.path(`logs/${path}`),
    );
  for (const card of cards) {
    const then = new Date(daysAgo(9));
    for (const path of pathsOf(card))
      utimesSync(plant(path, JSON.stringify({ repo: 'acme/app', ...card })), then, then);
  }
  const ages = () => files.map((file) => world.events(file).flatMap(({ age }) => age ?? []));

  await world.settle({ ANALYTICS_RETENTION_DAYS: '-1', TRAJECTORY_RETENTION_DAYS: '0' });
  expect(ages().flat()).toHaveLength(9);
  await world.settle();
  expect(ages()).toEqual([[100, 10, 1], [10, 1], [1]]);
  expect(cards.map((card) => pathsOf(card).filter((path) => existsSync(path)).length)).toEqual([0, 2, 2, 0]);
});

test('health and metrics follow serve alone, and the live file shows a run under way', async () => {
  const world = await worldWith({ script: forever });
  const path = world.path('logs/health.json');
  const health = () => JSON.parse(readFileSync(path, 'utf8')) as { ok: boolean; stopped?: string };
  await world.start(['cleanup']).exited;
  expect(existsSync(path)).toBe(false);

  writeFileSync(path, '{"torn');
  world.file();
  const address = `127.0.0.1:${await freePort()}`;
  const token = 'token-of-the-dashboard-for-this-test';
  const daemon = world.start(['serve'], { DASHBOARD_ADDRESS: address, DASHBOARD_TOKEN: token });
  const get = (page: string) => fetch(`http://${address}/${page}`, { headers: { authorization: `Bearer ${token}` } });
  await world.until(() => world.agents.runs.length > 0);
  expect(world.events(LIVE)).toMatchObject([{ kind: 'start' }]);
  expect(health()).toMatchObject({ ok: true, repositories: [{ repo: 'acme/app', last_poll: expect.any(String) }] });
  expect(await (await get('metrics')).text()).toContain(
    'orchestrator_issues{repo="acme/app",stage="decomposing",status="running"} 1',
  );
  const [written, requests] = [statSync(path).mtimeMs, world.forge.requests.length];
  await world.until(() => world.forge.requests.length > requests + 20);
  expect(statSync(path).mtimeMs).toBe(written);

  world.forge.intercept = () => ({ drop: 'before' });
  await world.until(() => !health().ok);
  expect(health()).toMatchObject({ repositories: [{ problem: expect.stringContaining('Check GITHUB_API_URL') }] });
  expect((await get('healthz')).status).toBe(503);
  world.forge.intercept = undefined;
  await world.until(() => health().ok);
  expect(health().stopped).toBeUndefined();
  await daemon.stop();
  expect(health().stopped).toBeDefined();
  expect(existsSync(world.path('logs/trajectories.jsonl'))).toBe(false);
});
