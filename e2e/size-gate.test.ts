import { renameSync } from 'node:fs';
import { commit, OPERATOR, report } from '@org/testing';
import { expect, test } from 'vitest';
import {
  adjudications,
  authorize,
  frozenCommit,
  implemented,
  isAdjudication,
  oversizedIn,
  SINGLE,
  SMALL,
} from './oversized.ts';
import { inTurn, refusePushes, runsGiven, worldWith } from './setup.ts';

test.for([
  { name: 'a change at the ceiling', settings: { MAX_ADDED_LINES: '12' } },
  { name: 'any change with DECOMPOSE off', settings: { ...SMALL, DECOMPOSE: 'off' } },
  { name: 'a change whose excess is excluded', settings: { ...SMALL, SIZE_GATE_EXCLUDE: 'b.*' } },
])('SIZE-1 $name goes out', async ({ settings }) => {
  const issue = await implemented(await worldWith({ settings, script: oversizedIn('implementing', SINGLE) }));
  expect([issue.pings.length, adjudications(issue)]).toEqual([1, []]);
});

test('SIZE-1 SIZE-4 SIZE-8 SIZE-10 SIZE-11 SIZE-13 a fix past the ceiling is held, authorized, squashed and rebased on one verdict', async () => {
  const world = await worldWith({ settings: { MAX_ADDED_LINES: '12' }, script: oversizedIn('fixing', SINGLE) });
  const issue = await implemented(world);
  const [description, before] = [issue.pull.body, await world.repo.head(issue.branch)];
  issue.reply('Add the tables.');
  await world.settle();
  expect([issue.labels, issue.park, await world.repo.head(issue.branch)]).toEqual([
    ['workflow:decomposing'],
    'late_single_decision',
    before,
  ]);
  expect(issue.state).toMatchObject({ late_additions: 13, late_threshold: 12, late_source_stage: 'fixing' });
  expect(issue.pull.body).toContain('Do not merge');
  expect(issue.posts.at(-1)).toMatch(/```\w*\nThe halves do not build alone.\n```/);

  authorize(issue);
  await world.settle();
  expect([issue.park, issue.pings.length, (await issue.subjects()).length]).toEqual([undefined, 2, 1]);
  expect(issue.pull.body).toBe(description);
  expect(issue.posts.filter((post) => post.includes('> It is one table.'))).toHaveLength(1);

  await world.repo.commit('main', { files: { 'other.txt': 'theirs\n' }, message: 'Move' });
  await world.settle();
  expect(await world.git(world.repo.gitDirectory, 'rev-list', `${issue.branch}..main`)).toBe('');
  expect([issue.pings.length, adjudications(issue).length]).toEqual([3, 1]);

  issue.reply('One more line.');
  await world.settle();
  expect([issue.park, issue.state['late_cycle_id'], adjudications(issue).length]).toEqual([
    'late_single_decision',
    2,
    2,
  ]);
});

test('SIZE-1 SIZE-10 an oversized commit of the docs pass is held too, and goes on from there', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('documenting', SINGLE) });
  const issue = await implemented(world);
  expect([issue.park, issue.state['late_source_stage']]).toEqual(['late_single_decision', 'documenting']);
  const sha = frozenCommit(issue);
  authorize(issue);
  await world.settle();
  expect([await world.repo.head(issue.branch), issue.pings.length, adjudications(issue).length]).toEqual([sha, 1, 1]);
});

test('SIZE-2 SIZE-4 SIZE-5 attributes hide no line, and neither a new limit, a new base nor a relabel reopens the decision', async () => {
  const world = await worldWith({
    settings: SMALL,
    files: { '.gitattributes': '*.txt binary\n' },
    script: oversizedIn('implementing', SINGLE),
  });
  const issue = await implemented(world);
  const frozen = {
    late_additions: 12,
    late_threshold: 10,
    late_candidate_sha: frozenCommit(issue),
    late_base_sha: await world.repo.head('main'),
  };
  await world.repo.commit('main', { files: { 'other.txt': 'theirs\n' }, message: 'Move' });
  issue.relabel('workflow:implementing');
  await world.settle({ MAX_ADDED_LINES: '100' });
  expect(issue.state).toMatchObject(frozen);
  expect([issue.labels, issue.park, issue.pulls, issue.runs.length]).toEqual([
    ['workflow:decomposing'],
    'late_single_decision',
    [],
    2,
  ]);

  authorize(issue);
  await world.settle();
  expect([issue.pings.length, adjudications(issue).length]).toEqual([1, 1]);
});

test('SIZE-3 a change that cannot be measured parks unpushed, and `continue` measures it again with no agent', async () => {
  const world = await worldWith({ settings: SMALL });
  let [object, saved] = ['', ''];
  world.agents.script = inTurn('implementing', async (call) => {
    await commit(call, 'feat: add a file', 'a.txt');
    const id = await call.sh('git rev-parse HEAD:a.txt');
    [object, saved] = [`${world.clone}/.git/objects/${id.slice(0, 2)}/${id.slice(2)}`, world.path('object')];
    // An index entry that is older than the index is trusted, so `git status` does not miss the blob.
    await call.sh(`touch -t 200001010000 a.txt && git status && mv ${object} ${saved}`);
    return report();
  });
  const issue = await implemented(world);
  expect([issue.park, await world.repo.head(issue.branch)]).toEqual(['late_measurement_failed', undefined]);

  renameSync(saved, object);
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.pings.length, issue.runStages]).toEqual([1, ['implementing', 'validating', 'documenting']]);
});

test('SIZE-4 a description that a person wrote during the hold stays', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('documenting', SINGLE) });
  const issue = await implemented(world);
  world.repo.editIssue(OPERATOR, issue.pull.number, { body: 'Mine. Resolves #1' });
  authorize(issue);
  await world.settle();
  expect([issue.pull.body, issue.pings.length]).toEqual(['Mine. Resolves #1', 1]);
});

test('SIZE-9 a wrong id is refused once, and guidance after the right one overrides it', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('implementing', SINGLE) });
  const issue = await implemented(world);
  const sha = frozenCommit(issue);
  issue.reply(`/orchestrator authorize-oversized ${sha.slice(0, 12)}`);
  issue.reply(`/orchestrator authorize-oversized ${sha}`, 'stranger');
  await world.settle();
  await world.settle();
  expect([issue.park, issue.posts.filter((post) => post.includes('did nothing')).length]).toEqual([
    'late_single_decision',
    1,
  ]);

  authorize(issue);
  issue.reply('No, add a line first.');
  await world.settle();
  expect([issue.park, issue.pulls, runsGiven(issue, 'No, add a line first.').length]).toEqual([
    'late_single_decision',
    [],
    1,
  ]);
  expect(frozenCommit(issue)).not.toBe(sha);
});

test('SIZE-12 an authorization outlasts a refused push', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('implementing', SINGLE) });
  const issue = await implemented(world);
  const allow = refusePushes(world);
  authorize(issue);
  await world.settle();
  expect([issue.park, issue.pulls]).toEqual(['push_failed', []]);
  allow();
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.pings.length, adjudications(issue).length]).toEqual([1, 1]);
});

test('SIZE-11 SIZE-12 an exemption that nobody authorized counts for nothing', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('implementing', SINGLE) });
  const issue = await implemented(world);
  refusePushes(world);
  authorize(issue);
  await world.settle();
  issue.editState({ late_override_fingerprint: undefined, late_override_candidate_sha: undefined });
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.park, issue.pulls, adjudications(issue).length]).toEqual(['late_single_decision', [], 2]);
});

test('SIZE-13 an exemption does not follow a rebase that changes the contribution', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('implementing', SINGLE) });
  const issue = await implemented(world);
  authorize(issue);
  await world.settle();
  const head = await world.repo.head(issue.branch);
  await world.repo.commit('main', { files: { 'a.txt': 'theirs\n' }, message: 'Move' });
  await world.settle();
  expect([issue.park, issue.state['late_source_stage'], await world.repo.head(issue.branch)]).toEqual([
    'late_single_decision',
    'resolving_conflict',
    head,
  ]);
  authorize(issue);
  await world.settle();
  expect([issue.pings.length, adjudications(issue).length]).toEqual([2, 2]);
});

async function oversizedRebase() {
  const world = await worldWith({ script: oversizedIn('implementing', SINGLE) });
  const issue = await implemented(world);
  const head = await world.repo.head(issue.branch);
  Object.assign(world.settings, SMALL);
  await world.repo.commit('main', { files: { 'other.txt': 'theirs\n' }, message: 'Move' });
  await world.settle();
  expect([issue.park, await world.repo.head(issue.branch)]).toEqual(['late_single_decision', head]);
  return { world, issue };
}

test('SYNC-14 an oversized rebase is adjudicated unpushed, and then reviewed', async () => {
  const { world, issue } = await oversizedRebase();
  const sha = frozenCommit(issue);
  authorize(issue);
  await world.settle();
  expect([await world.repo.head(issue.branch), issue.pings.length, issue.runStages.slice(3)]).toEqual([
    sha,
    2,
    ['decomposing', 'validating', 'validating', 'documenting'],
  ]);
});

test('SYNC-14 a "retry" to the park of a rebase is no guidance, when that rebase then proves oversized', async () => {
  const world = await worldWith({ script: oversizedIn('implementing', SINGLE) });
  const issue = await implemented(world);
  refusePushes(world);
  await world.repo.commit('main', { files: { 'other.txt': 'theirs\n' }, message: 'Move' });
  await world.settle();
  expect(issue.park).toBe('auto_base_rebase_push_failed');
  issue.reply('retry');
  await world.settle(SMALL);
  expect([issue.park, issue.runStages.slice(3)]).toEqual(['late_single_decision', ['decomposing']]);
});

test('SIZE-15 guidance on an oversized rebase reaches the developer', async () => {
  const { world, issue } = await oversizedRebase();
  world.agents.script = async (call) => {
    if (isAdjudication(call)) return SINGLE;
    if (call.stage !== 'fixing') return undefined;
    await call.sh('git rm -q b.txt && git commit -qm "fix: drop b.txt"');
    return report('Adds one table.');
  };
  issue.reply('Drop b.txt.');
  await world.settle();
  expect([issue.park, issue.pings.length, runsGiven(issue, 'Drop b.txt.').map(({ role }) => role)]).toEqual([
    undefined,
    2,
    ['developer'],
  ]);
  expect(await world.git(world.repo.gitDirectory, 'rev-list', `${issue.branch}..main`)).toBe('');
});
