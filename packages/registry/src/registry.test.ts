import { expect, test } from 'vitest';
import { Registry, setting, wait, type Guard, type Plugin, type Stage } from './index.ts';

const decide = () => wait('nothing to do');
const stage = (name: string, rest: Partial<Stage> = {}): Stage => ({ name, decide, ...rest });
const guard = (name: string, rest: Partial<Guard>): Guard => ({
  name,
  decide,
  priority: 1,
  appliesTo: 'needsPull',
  ...rest,
});
const between = (name: string, after: string, before: string, rest?: Partial<Stage>): Plugin => ({
  name,
  stages: [stage(name, { insert: { after, before }, ...rest })],
});

const core: Plugin = {
  name: 'core',
  stages: [
    stage('pickup', { label: null, next: 'validating' }),
    stage('validating', { next: 'in_review' }),
    stage('in_review', { label: 'in_review', traits: { needsPull: true, needsApproval: true, takesFeedback: true } }),
    stage('done', { label: 'done', traits: { terminal: true } }),
  ],
  guards: [guard('ending', { priority: 5, transitions: ['done'] })],
  parks: { stuck: { endsOn: 'reply' } },
  settings: [setting.flag('STRICT', 'on', '')],
};

function line(registry: Registry, name = 'validating'): string[] {
  const { next } = registry.stage(name);
  return [name, ...(next ? line(registry, next) : [])];
}

test.each(['validatng', 'workflow:validating', 'paused', 'backlog'])('LBL-6 %j is no stage to move to', (name) => {
  expect(() => new Registry([core]).stage(name)).toThrow(`"${name}"`);
  const registry = new Registry([core, { name: 'extra', stages: [stage('extra', { transitions: [name] })] }]);
  expect(registry.problems).toMatchObject([{ what: expect.stringContaining(`unknown stage "${name}"`) }]);
});

test('derives the labels, and finds stages by them in any case', () => {
  const registry = new Registry([core]);
  const labels = registry.labels().map(({ name }) => name);
  expect(labels).toEqual(['workflow:validating', 'in_review', 'done', 'backlog', 'paused']);
  const found = ['Workflow:Validating', null, 'validating', 'paused'].map((label) => registry.stageOf(label)?.name);
  expect(found).toEqual(['validating', 'pickup', undefined, undefined]);
});

test('an inserted stage takes the place, the traits and the guards of its successor, but not its feedback', () => {
  const registry = new Registry([
    core,
    between('audit', 'validating', 'in_review', { traits: { needsApproval: false } }),
  ]);
  expect(registry.problems).toEqual([]);
  expect(registry.stage('validating').exits).toEqual(new Set(['audit']));
  expect(registry.stage('audit')).toMatchObject({
    label: 'workflow:audit',
    traits: { needsPull: true, needsApproval: false, takesFeedback: false },
    exits: new Set(['in_review', 'done']),
  });
  expect(line(new Registry([core]))).toEqual(['validating', 'in_review']);
});

const [a, b] = [between('a', 'validating', 'in_review'), between('b', 'validating', 'in_review')];
test.each([
  ['a b', [core, a, b]],
  ['b a', [b, a, core]],
  ['c a', [core, a, between('c', 'validating', 'a')]],
  ['a c b', [core, a, b, between('c', 'a', 'b')]],
])('several insertions run as %s', (order, plugins) => {
  const registry = new Registry(plugins);
  expect(registry.problems).toEqual([]);
  expect(line(registry).join(' ')).toBe(`validating ${order} in_review`);
});

test('guards run by priority, and what two plugins share counts once', () => {
  const registry = new Registry([core, { ...core, name: 'again' }, { name: 'x', guards: [guard('early', {})] }]);
  expect(registry.problems).toEqual([]);
  expect(registry.guards.map(({ name }) => name)).toEqual(['early', 'ending']);
  expect(registry.labels()).toEqual(new Registry([core]).labels());
});

test('reports every conflict at once, naming the plugin', () => {
  const clashing: Plugin = {
    name: 'clashing',
    stages: [
      stage('ending'),
      stage('Bad Name'),
      stage('twin', { label: 'IN_REVIEW' }),
      stage('second_pickup', { label: null }),
      stage('hold', { label: 'Paused' }),
      stage('backwards', { insert: { after: 'in_review', before: 'validating' } }),
      stage('lost', { next: 'nowhere', parks: { stuck: { endsOn: 'continue' } } }),
    ],
    settings: [setting.flag('STRICT', 'off', '')],
    commands: [{ word: 'go', example: '', park: 'missing', run: () => 'No.' }],
  };
  expect(new Registry([core, clashing]).problems.map(({ what }) => what)).toEqual([
    'Plugin "clashing" declares the stage or guard "ending", and so does "core".',
    'Plugin "clashing" declares the park "stuck", and so does "core".',
    'Plugin "clashing" declares the setting "STRICT", and so does "core".',
    expect.stringContaining('Plugin "clashing": "backwards" cannot go between'),
    'Plugin "clashing": "Bad Name" is not a valid stage name.',
    'Plugin "clashing": "twin" has the same label as "in_review".',
    'Plugin "clashing": "second_pickup" has the same label as "pickup".',
    'Plugin "clashing": "hold" uses the control label "Paused".',
    'Plugin "clashing": "lost" leads to the unknown stage "nowhere".',
    'Plugin "clashing": the command "go" ends the unknown park "missing".',
  ]);
});
