import { expect, test } from 'vitest';
import { usePlugin, worldWith } from './setup.ts';

const REVIEW = `job.agent('judged', { role: 'reviewer', prompt: 'Look.' })`;

/** Each is a stage's body, and what its park must say. */
const FAULTS: Record<string, [string, string]> = {
  throws: [`decide() { throw new Error('Out of cheese, @stranger'); }`, 'Out of cheese'],
  hangs: ['decide: () => new Promise(() => {})', 'no answer within 2 s'],
  spins: ['decide() { for (;;); }', 'timed out'],
  strays: [`decide: () => new Promise(() => setTimeout(() => { throw new Error('Too late'); }))`, 'Too late'],
  floats: [`decide: () => new Promise(() => void Promise.reject(new Error('Adrift')))`, 'Adrift'],
  forgets: ['decide() {}', 'It returned nothing'],
  forges: [`decide: () => ({ kind: 'plan' })`, 'not made by'],
  mistypes: ['decide: () => plan().comment(42)', 'wrong at steps.effects.0.body.0'],
  misparks: [`decide: () => plan().comment('Hello').park('nowhere')`, 'the park "nowhere"'],
  misleads: [`decide: () => plan().goTo('raedy')`, 'the stage "raedy"'],
  corrupts: [`decide: () => plan().set({ pr_number: 'x' })`, '"pr_number"'],
  unhandled: [`decide: () => ${REVIEW}`, 'no handler "judged"'],
  fumbles: [`decide: () => ${REVIEW}, results: { judged: (issue, run) => run.verdict.text }`, 'fumbles.judged'],
};

const LOOPS = {
  chatters: `decide: () => plan().comment('Hello')`,
  spends: `decide: () => ${REVIEW}, results: { judged: () => plan() }`,
};

const pluginOf = (stages: [string, string][]) =>
  `({ plan, job }) => ({ name: 'faulty', stages: [${stages.map(([name, body]) => `{ name: '${name}', ${body} }`).join()}] })`;

test('PLUG-4 a plugin that throws, hangs or returns a bad plan costs its issue one clear park, and others nothing', async () => {
  const world = await worldWith({ settings: { PLUGIN_TIMEOUT: '2' } });
  usePlugin(world, pluginOf(Object.entries(FAULTS).map(([name, [body]]) => [name, body])));
  const issues = Object.keys(FAULTS).map((name) => [name, world.file({ labels: [`workflow:${name}`] })] as const);
  const bystander = world.file();
  await world.settle();
  await world.settle();

  expect(bystander.pings).toHaveLength(1);
  for (const [name, issue] of issues) {
    expect([name, issue.park, issue.posts, issue.runs.length]).toEqual([
      name,
      'plugin_failed',
      [expect.stringContaining(FAULTS[name]?.[1] ?? name)],
      name === 'fumbles' ? 1 : 0,
    ]);
  }
});

test('PLUG-4 a plugin that goes round in circles is stopped at its first repeat', async () => {
  const world = await worldWith();
  usePlugin(world, pluginOf(Object.entries(LOOPS)));
  const [chatters, spends] = Object.keys(LOOPS).map((name) => world.file({ labels: [`workflow:${name}`] }));
  await world.settle();
  expect([chatters?.park, chatters?.posts.length]).toEqual(['plugin_failed', 2]);
  expect([spends?.park, spends?.runs.length]).toEqual(['plugin_failed', 2]);
});

test('a mended plugin carries on at `continue`, and a guard that always fails does not stop an ending', async () => {
  const world = await worldWith();
  const guard = (body: string) =>
    `() => ({ name: 'nosy', guards: [{ name: 'nosy', priority: -50, appliesTo: 'delivering', overrides: true, decide() { ${body} } }] })`;
  usePlugin(world, guard('throw new Error("No");'));
  const [mended, closed] = [world.file(), world.file()];
  await world.settle();
  expect([mended.park, closed.park]).toEqual(['plugin_failed', 'plugin_failed']);
  closed.edit({ state: 'closed' });
  await world.settle();
  expect(closed.labels).toEqual(['rejected']);

  usePlugin(world, guard(''));
  mended.reply('/orchestrator continue');
  await world.settle();
  expect(mended.pings).toHaveLength(1);
});

test('PLUG-5 an issue on a removed plugin’s label is reported once, is not picked up anew, and goes on when the plugin is back', async () => {
  const world = await worldWith();
  usePlugin(
    world,
    `({ plan }) => ({ name: 'gate', stages: [{ name: 'gate', transitions: ['done'], parks: { shut: { endsOn: 'reply' } },
      decide: (issue) => (issue.resumed ? plan().goTo('done') : plan().park('shut')) }] })`,
  );
  const begun = world.file({ labels: ['workflow:gate'] });
  await world.settle();
  const { state } = begun;
  const fresh = world.file({ labels: ['workflow:gate'] });
  const outsiders = world.file({ by: 'stranger', labels: ['workflow:gate'] });
  await world.settle({ ORCHESTRATOR_PLUGINS: '' });
  await world.settle({ ORCHESTRATOR_PLUGINS: '' });

  const notice = expect.stringMatching(/@operator No loaded plugin has the stage `workflow:gate`/) as string;
  expect([begun.posts.slice(1), fresh.posts, outsiders.posts]).toEqual([[notice], [notice], []]);
  expect([begun.state, fresh.labels, world.agents.runs]).toEqual([state, ['workflow:gate'], []]);
  begun.reply('Open it.');
  await world.settle();
  expect(begun.labels).toEqual(['done']);
});

test('a run whose handler failed is not paid for again once the plugin is mended', async () => {
  const world = await worldWith();
  const handler = (body: string) =>
    pluginOf([['look', `transitions: ['done'], decide: () => ${REVIEW}, results: { judged: () => ${body} }`]]);
  usePlugin(world, handler('plan().goto("done")'));
  const issue = world.file({ labels: ['workflow:look'] });
  await world.settle();
  usePlugin(world, handler('plan().goTo("done")'));
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.labels, issue.runs.length, issue.state['issue_agent_runs']]).toEqual([['done'], 1, 1]);
});
