import { report } from '@org/testing';
import { expect, test } from 'vitest';
import {
  adjudications,
  authorize,
  frozenCommit,
  implemented,
  isAdjudication,
  lateEvents,
  oversizedIn,
  SINGLE,
  SMALL,
  verdict,
} from './oversized.ts';
import { refusePushes, runsGiven, worldWith } from './setup.ts';

test('SIZE-1 SIZE-4 SIZE-8 SIZE-10 SIZE-11 SIZE-13 OBS-2 a fix past the ceiling is held, authorized, squashed and rebased on one verdict', async () => {
  const single = verdict({
    decision: 'single',
    split_blocker: 'The halves do not build alone.',
    rationale: 'é'.repeat(3000),
  });
  const world = await worldWith({ settings: { MAX_ADDED_LINES: '12' }, script: oversizedIn('fixing', single) });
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
  const sha = frozenCommit(issue);

  authorize(issue);
  await world.settle();
  expect([issue.park, issue.pings.length, (await issue.subjects()).length]).toEqual([undefined, 2, 1]);
  expect(issue.pull.body).toBe(description);
  expect(issue.posts.flatMap((post) => /^> (é+)/m.exec(post)?.[1]?.length ?? [])).toEqual([2048]);
  const squashed = await world.repo.head(issue.branch);

  const allow = refusePushes(world);
  await world.repo.commit('main', { files: { 'other.txt': 'theirs\n' }, message: 'Move' });
  await world.settle();
  expect([issue.park, issue.state['late_exempt_sha']]).toEqual(['auto_base_rebase_push_failed', squashed]);
  allow();
  issue.reply('retry');
  await world.settle();
  expect(await world.git(world.repo.gitDirectory, 'rev-list', `${issue.branch}..main`)).toBe('');
  expect([issue.pings.length, adjudications(issue).length]).toEqual([3, 1]);
  expect(lateEvents(world)).toMatchObject([
    { event: 'late_measurement', cycle_id: 1, generation: 1, source_sha: sha, additions: 13, threshold: 12 },
    { event: 'late_verdict', verdict: 'single', source_sha: sha },
    { event: 'late_transfer', from_sha: sha, source_sha: squashed, pr_number: issue.pull.number },
    { event: 'late_transfer', from_sha: squashed, source_sha: await world.repo.head(issue.branch) },
  ]);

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

test('SIZE-9 a wrong id is refused once, and guidance with or after the right one overrides it', async () => {
  const world = await worldWith({
    settings: { ...SMALL, MAX_RETRIES_PER_DAY: '0' },
    script: oversizedIn('implementing', SINGLE),
  });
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

  issue.reply(`/orchestrator authorize-oversized ${sha}\n\nBut add a line.`);
  await world.settle();
  expect([issue.pulls, runsGiven(issue, 'But add a line.').length, frozenCommit(issue) === sha]).toEqual([
    [],
    1,
    false,
  ]);

  const second = frozenCommit(issue);
  authorize(issue);
  issue.reply('No, add a line first.');
  await world.settle();
  expect([issue.park, issue.pulls, runsGiven(issue, 'No, add a line first.').length]).toEqual([
    'late_single_decision',
    [],
    1,
  ]);
  expect(frozenCommit(issue)).not.toBe(second);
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

test('SIZE-10 the authorized push is leased to the head that the commit was made on', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('documenting', SINGLE) });
  const issue = await implemented(world);
  let theirs = '';
  world.forge.intercept = async ({ kind, query }) => {
    if (kind === 'git' && query.includes('receive-pack') && !theirs)
      theirs = await world.repo.commit(issue.branch, { files: { 'theirs.txt': 'x' }, message: 'Theirs' });
    return undefined;
  };
  authorize(issue);
  await world.settle();
  expect([issue.park, await world.repo.head(issue.branch)]).toEqual(['diverged_branch', theirs]);
});

test('SIZE-11 SIZE-12 an exemption needs its own authorization, asks for it with no new verdict, and outlasts a refused push', async () => {
  const world = await worldWith({ settings: SMALL, script: oversizedIn('implementing', SINGLE) });
  const issue = await implemented(world);
  const allow = refusePushes(world);
  authorize(issue);
  await world.settle({ POLL_INTERVAL: '600' });
  expect([issue.park, issue.pulls]).toEqual(['push_failed', []]);

  issue.editState({ late_override_fingerprint: undefined });
  issue.reply('/orchestrator continue');
  await world.settle();
  expect(issue.park).toBe('late_unauthorized_exemption');
  authorize(issue);
  await world.settle({ POLL_INTERVAL: '600' });
  expect(issue.park).toBe('push_failed');

  allow();
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.pings.length, adjudications(issue).length]).toEqual([1, 1]);
});
