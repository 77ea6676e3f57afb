import { readFileSync } from 'node:fs';
import type { Script } from '@org/testing';
import { expect, test } from 'vitest';
import { LICENCE_CHECK } from './licence-check.ts';
import { inTurn, usePlugin, worldWith } from './setup.ts';

const LABEL = 'workflow:licence_check';
const OPENING = ['implementing', 'validating'];

const worldWithStage = (script: Script, settings = {}) =>
  worldWith({ script, settings: { ORCHESTRATOR_PLUGINS: LICENCE_CHECK, DECOMPOSE: 'off', ...settings } });
const saysOk: Script = ({ stage }) => (stage === 'licence_check' ? 'OK' : undefined);

test('the tutorial shows the tested stage and its test, and the stage has under 40 lines', () => {
  const page = readFileSync(new URL('../docs/plugins.md', import.meta.url), 'utf8');
  const source = readFileSync(LICENCE_CHECK, 'utf8');
  for (const code of [source, readFileSync(LICENCE_CHECK.replace(/ts$/, 'test.ts'), 'utf8')]) {
    expect(page).toContain(`\`\`\`ts\n${code}\`\`\``);
  }
  expect(source.trimEnd().split('\n').length).toBeLessThan(40);
});

test('PLUG-3 a custom stage is in the graph, gets its label, and obeys the run budget and a pause', async () => {
  const world = await worldWithStage(
    inTurn('licence_check', () => (issue.label('paused'), 'OK')),
    { MAX_AGENT_RUNS_PER_ISSUE: '2' },
  );
  const { stdout } = await world.start(['graph']).exited;
  expect(stdout).toMatch(/validating --> licence_check\b/);
  expect(stdout).toMatch(/licence_check --> documenting\b/);
  expect(stdout).not.toMatch(/validating --> documenting\b/);

  const issue = world.file();
  await world.settle();
  expect(world.repo.labels).toContainEqual(
    expect.objectContaining({ name: LABEL, description: expect.stringContaining('licences') }),
  );
  expect([issue.labels, issue.park, issue.runStages]).toEqual([[LABEL], 'agent_run_limit', OPENING]);

  issue.reply('/orchestrator add-agent-runs 5');
  await world.settle();
  expect([issue.labels, issue.runStages.at(-1)]).toEqual([[LABEL, 'paused'], 'licence_check']);
  expect(issue.pullPosts.join()).not.toContain('licences are fine');

  issue.unlabel('paused');
  await world.settle();
  expect([issue.runStages, issue.pings.length]).toEqual([[...OPENING, 'licence_check', 'documenting'], 1]);
});

test('PLUG-3 a merge or a close ends an issue in a custom stage', async () => {
  const world = await worldWithStage(({ stage }) => (stage === 'licence_check' ? 'It is under the GPL.' : undefined));
  const issues = [world.file(), world.file()] as const;
  await world.settle();
  expect(issues.map(({ labels, park }) => [labels, park])).toEqual(issues.map(() => [[LABEL], 'licence_problem']));

  await issues[0].merge();
  issues[1].edit({ state: 'closed' });
  await world.settle();
  expect(issues.map(({ labels, isOpen, runs }) => [labels, isOpen, runs.length])).toEqual([
    [['done'], false, 3],
    [['rejected'], false, 3],
  ]);
});

test('PLUG-3 a custom stage follows the base, and sees the rebased head only after a new review', async () => {
  const world = await worldWithStage(saysOk, { MAX_AGENT_RUNS_PER_ISSUE: '2' });
  const issue = world.file();
  await world.settle();
  expect(issue.labels).toEqual([LABEL]);

  await world.repo.commit('main', { files: { 'other.txt': 'theirs\n' }, message: 'Move' });
  issue.reply('/orchestrator add-agent-runs 10');
  await world.settle();
  expect(await world.git(world.repo.gitDirectory, 'rev-list', `${issue.branch}..main`)).toBe('');
  expect(issue.runStages).toEqual([...OPENING, 'validating', 'validating', 'licence_check', 'documenting']);
  expect(issue.pings).toHaveLength(1);
});

test('an edit that an inserted reviewer reads still reaches the developer', async () => {
  const world = await worldWith({
    settings: { DECOMPOSE: 'off' },
    script: inTurn(
      'early',
      () => 'No',
      () => 'OK',
    ),
  });
  usePlugin(
    world,
    `({ job, plan }) => ({ name: 'early', stages: [{
      name: 'early', insert: { after: 'implementing', before: 'validating' }, parks: { unsure: { endsOn: 'reply' } },
      decide: () => job.agent('judged', { role: 'reviewer', prompt: 'Look.' }),
      results: { judged: (issue, run) => (run.message === 'OK' ? plan().advance() : plan().park('unsure')) },
    }] })`,
  );
  const issue = world.file();
  await world.settle();
  issue.edit({ body: 'Add two files.' });
  await world.settle();
  const told = issue.runs.filter(({ prompt }) => prompt.includes('Add two files.'));
  expect(told.slice(0, 2).map(({ stage, role }) => `${stage} ${role}`)).toEqual([
    'early reviewer',
    'validating developer',
  ]);
});
