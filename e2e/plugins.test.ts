import { commit, report } from '@org/testing';
import { expect, test } from 'vitest';
import { inTurn, usePlugin, worldWith } from './setup.ts';

const jumper = (to: string) =>
  `({ plan }) => ({ name: 'jumper', stages: [{ name: 'jump', decide: () => plan().goTo('${to}') }] })`;

test('LBL-6 a move to an unknown stage fails, whatever the transition guard says', async () => {
  const world = await worldWith({ settings: { WORKFLOW_TRANSITION_GUARD: 'off' } });
  usePlugin(world, jumper('raedy'));
  const issue = world.file({ labels: ['workflow:jump'] });
  const daemon = world.start();
  await world.until(() => daemon.stderr.includes('No plugin declares the stage "raedy"'));
  expect(issue.labels).not.toContain('workflow:raedy');
});

test.for([
  { guard: 'off', label: 'done', complains: false },
  { guard: undefined, label: 'done', complains: true },
  { guard: 'enforce', label: 'workflow:jump', complains: true },
])('LBL-7 with the guard $guard, an undeclared move ends on $label', async ({ guard, label, complains }) => {
  const world = await worldWith({ settings: { WORKFLOW_TRANSITION_GUARD: guard } });
  usePlugin(world, jumper('done'));
  const issue = world.file({ labels: ['workflow:jump'] });
  const daemon = world.start();
  await world.until(() => issue.labels.join() === 'done' || daemon.stderr.includes('refuses it'));
  const { stderr } = await daemon.stop();
  expect([issue.labels, stderr.includes('from jump to done is not a declared transition')]).toEqual([
    [label],
    complains,
  ]);
});

test('an inserted stage gets its label, its park and its place, with no change to its neighbours', async () => {
  const world = await worldWith({ script: inTurn('licence_check', () => 'GPL!') });
  usePlugin(
    world,
    `({ defineStage, job, plan }) => ({ name: 'licence', stages: [defineStage({
      name: 'licence_check',
      insert: { after: 'validating', before: 'documenting' },
      parks: { licence_problem: { endsOn: 'reply' } },
      decide: () => job.agent('judged', { role: 'reviewer', prompt: 'Check the licences.' }),
      results: { judged: (issue, run) => (run.message === 'GPL!' ? plan().park('licence_problem', run.message) : plan().advance()) },
    })] })`,
  );
  const issue = world.file();
  await world.settle();
  expect([issue.labels, issue.park]).toEqual([['workflow:licence_check'], 'licence_problem']);

  issue.reply('That one is fine.');
  await world.settle();
  expect(issue.runStages.slice(2)).toEqual(['validating', 'licence_check', 'licence_check', 'documenting']);
  expect(issue.pings).toHaveLength(1);
});

test('a push check can hold a candidate for as long as it likes, and it then goes out with its report', async () => {
  const world = await worldWith({
    script: inTurn('implementing', async (call) => (await commit(call, 'feat: big'), report('A big one.'))),
  });
  usePlugin(
    world,
    `({ wait }) => ({ name: 'gate', checks: [{ on: 'push', decide: (issue) => (issue.labels.includes('ok') ? undefined : wait('no')) }] })`,
  );
  const issue = world.file();
  await world.settle();
  expect([await world.repo.head(issue.branch), issue.state['candidate']]).toMatchObject([
    undefined,
    { report: { text: 'A big one.' } },
  ]);

  issue.label('ok');
  await world.settle();
  expect([issue.runs.length, issue.pings.length]).toEqual([4, 1]);
});

test('OBS-1 a sink that fails changes no decision', async () => {
  const world = await worldWith({ settings: { EVENT_LOG_PATH: '/dev/null/events.jsonl' } });
  usePlugin(world, `() => ({ name: 'broken', sinks: [() => Promise.reject(new Error('down'))] })`);
  const issue = world.file();
  const { stderr } = await world.settle();
  expect(issue.pings).toHaveLength(1);
  expect(stderr).toMatch(/was not recorded: down/);
});
