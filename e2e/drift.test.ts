import { commit, report } from '@org/testing';
import { expect, test } from 'vitest';
import { filed } from './filed.ts';
import { captured, inTurn, runsGiven, STRAIGHT_THROUGH, worldWith } from './setup.ts';

const ack = () => 'ACK: it already does that';

test.for([
  { during: 'decomposing', stages: ['decomposing', ...STRAIGHT_THROUGH], round: 0 },
  { during: 'implementing', stages: ['decomposing', 'implementing', ...STRAIGHT_THROUGH.slice(1)], round: 0 },
  {
    during: 'validating',
    stages: [...STRAIGHT_THROUGH.slice(0, 3), 'validating', 'validating', 'documenting'],
    round: 1,
  },
  { during: 'documenting', stages: [...STRAIGHT_THROUGH, 'validating', 'validating', 'documenting'], round: 0 },
])('IN-11 IN-13 REP-10 an edit during $during is announced once and worked in', async ({ during, stages, round }) => {
  const world = await worldWith();
  const issue = world.file();
  world.agents.script = inTurn(during, () => void issue.edit({ body: 'A new wish.' }));
  await world.settle();
  expect([issue.runStages, issue.state['review_round'], issue.pings.length]).toEqual([stages, round, 1]);
  expect(issue.runs[stages.indexOf(during) + 1]?.prompt).toContain('A new wish.');
  expect(
    [...issue.posts, ...issue.pullPosts].filter((post) => post.includes('requirements have changed')),
  ).toHaveLength(1);
});

test.for(['edited', 'deleted'])(
  'IN-11 IN-13 a comment %s in in_review voids the approval, even if the developer changes nothing',
  async (what) => {
    const world = await worldWith();
    const issue = world.file();
    const { id } = issue.reply('Make it blue.');
    await world.settle();
    if (what === 'edited') world.repo.editComment(id, 'Make it red.');
    else world.repo.deleteComment(id);
    world.agents.script = inTurn('validating', ack);
    await world.settle();
    expect(issue.runs.slice(4).map(({ role }) => role)).toEqual(['developer', 'reviewer', 'developer']);
    expect(issue.runs[4]?.prompt).toMatch(/has been edited/);
    expect(issue.runs[4]?.prompt).not.toContain('blue');
    expect(issue.pings).toHaveLength(2);
  },
);

test('IN-11 IN-14 IN-12 an edit outlasts a refused run, and a reply finishes the run that asked about it', async () => {
  const world = await worldWith();
  const issue = await filed(world);
  issue.edit({ title: 'Add a longer file' });
  world.agents.script = inTurn(
    'validating',
    () => captured('claude', 'overloaded-529'),
    () => 'How long?',
    async (call) => (await commit(call, 'feat: longer'), report('Longer now.')),
  );
  await world.settle();
  issue.reply('Two lines.');
  await world.settle();
  expect(issue.pullPosts.filter((post) => /Longer now|requirements have changed/.test(post))).toHaveLength(2);
  expect(issue.runs.slice(4, 7).map(({ prompt }) => prompt.includes('has been edited'))).toEqual([true, true, false]);
  expect([issue.runs.length, issue.pings.length]).toEqual([9, 2]);
});

test('IN-14 drift over commits that no session knows parks, until a person answers', async () => {
  const world = await worldWith({ settings: { DECOMPOSE: 'off' } });
  const issue = world.file({ labels: ['workflow:implementing'] });
  issue.editState({ user_content_hash: 'a'.repeat(64) });
  issue.reply('And another thing.');
  await world.git(world.clone, 'worktree', 'add', '-qb', issue.branch, issue.worktree);
  await world.git(issue.worktree, 'commit', '--allow-empty', '-qm', 'feat: found here');
  await world.settle();
  expect([issue.park, issue.runs]).toEqual(['stale_recovered_work', []]);
  issue.reply('Keep them.');
  await world.settle();
  expect([runsGiven(issue, 'And another thing.').length, issue.pings.length]).toEqual([1, 1]);
});

test.for(['documenting', 'validating'])(
  'IN-11 IN-13 a comment during a run in %s that then fails is drift, not the answer to its park',
  async (stage) => {
    const world = await worldWith();
    const issue = world.file();
    world.agents.script = inTurn(stage, () => (issue.reply('Support CSV too.'), {}));
    await world.settle();
    expect(runsGiven(issue, 'Support CSV too.').map((run) => [run.stage, run.role])).toEqual([
      ['validating', 'developer'],
    ]);
    expect(issue.pings).toHaveLength(1);
  },
);
