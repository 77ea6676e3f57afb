import { rmSync } from 'node:fs';
import { report, type Script } from '@org/testing';
import { expect, test } from 'vitest';
import {
  adjudications,
  authorize,
  childrenIn,
  frozenCommit,
  implemented,
  isAdjudication,
  lateEvents,
  oversizedIn,
  QUESTION,
  SINGLE,
  SMALL,
  SPLIT,
} from './oversized.ts';
import { forever, inTurn, runsGiven, worldWith } from './setup.ts';

/** An issue whose first commit is oversized, and whose adjudicator gives these answers in turn. */
async function judged(...answers: Script[]) {
  const script = oversizedIn('implementing', inTurn('decomposing', ...answers));
  const world = await worldWith({ settings: { ...SMALL, POLL_INTERVAL: '600' }, script });
  return { world, issue: await implemented(world) };
}

const dropsAFile: Script = async ({ sh }) => {
  await sh('git rm -q b.txt && git commit -qm "fix: drop b.txt"');
  return report('Adds one table.');
};

test('SIZE-8 an answer to a question resumes the session that asked', async () => {
  const { world, issue } = await judged(
    () => QUESTION,
    () => SINGLE,
  );
  expect([issue.park, issue.posts.at(-1)]).toEqual(['late_question', expect.stringContaining('> Is b.txt generated?')]);
  issue.reply('It is written by hand.');
  await world.settle();
  const [first, second] = adjudications(issue);
  expect([issue.park, issue.pulls, issue.runs.length, second?.resumed]).toEqual([
    'late_single_decision',
    [],
    3,
    first?.sessionId,
  ]);
  expect(second?.prompt).toContain('It is written by hand.');

  authorize(issue);
  await world.settle();
  expect([issue.pings.length, issue.runStages.slice(3)]).toEqual([1, ['validating', 'documenting']]);
});

test('SIZE-6 an unusable reply parks, and a later attempt clears that', async () => {
  const { world, issue } = await judged(
    () => 'Hard to say.',
    () => SINGLE,
  );
  expect([issue.park, lateEvents(world).at(-1)]).toMatchObject(['late_manifest_invalid', { event: 'late_failure' }]);
  const daemon = world.start(['serve'], { POLL_INTERVAL: '0.1' });
  await world.until(() => issue.park === 'late_single_decision');
  await daemon.stop();
  await world.settle({ POLL_INTERVAL: '0.01' });
  expect([issue.park, adjudications(issue).length]).toEqual(['late_single_decision', 2]);
});

test('SIZE-6 an adjudicator that runs out of time parks', async () => {
  const { world, issue } = await judged(() => 'Hard to say.', forever);
  issue.reply('/orchestrator continue');
  await world.settle({ AGENT_TIMEOUT: '1' });
  expect([issue.park, issue.pulls]).toEqual(['late_adjudicator_timeout', []]);
});

test('SIZE-6 the verdict of an adjudicator that changed the checkout is not used', async () => {
  const { world, issue } = await judged(
    async ({ sh }) => (await sh('touch notes.txt'), SPLIT),
    () => SINGLE,
  );
  expect([issue.park, childrenIn(world)]).toEqual(['late_worktree_mutated', []]);
  rmSync(`${issue.worktree}/notes.txt`);
  issue.reply('/orchestrator continue');
  await world.settle();
  expect(issue.park).toBe('late_single_decision');
});

test('SIZE-6 a commit that this host lacks parks', async () => {
  const { world, issue } = await judged(() => 'Hard to say.');
  const sha = '1'.repeat(40);
  issue.editState({ late_candidate_sha: sha, candidate: { ...(issue.state['candidate'] as object), sha } });
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.park, adjudications(issue).length]).toEqual(['late_evidence_missing', 1]);
});

test('SIZE-5 SIZE-7 a read that fails after the run buys no second verdict', async () => {
  const world = await worldWith({ settings: SMALL });
  let failures = 0;
  world.agents.script = oversizedIn('implementing', () => {
    world.forge.intercept = ({ write, path }) =>
      !write && path.endsWith('/issues/1') && failures++ < 3 ? { drop: 'before' } : undefined;
    return SINGLE;
  });
  const issue = world.file({ labels: ['workflow:implementing'] });
  world.start();
  await world.until(() => issue.park);
  expect([failures > 3, issue.park, adjudications(issue).length]).toEqual([true, 'late_single_decision', 1]);
});

test('SIZE-14 an edit parks until it is undone, and the verdict stands', async () => {
  const { world, issue } = await judged(() => SINGLE);
  const { body } = world.repo.issue(1);
  issue.edit({ body: 'Something else.' });
  await world.settle();
  expect(issue.park).toBe('late_content_drift');
  issue.edit({ body: body ?? '' });
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['late_single_decision', 2]);
});

test('SIZE-7 SIZE-14 an edit during the run stops a split, and `continue` has the commit judged for the new text', async () => {
  const world = await worldWith({ settings: SMALL });
  const issue = world.file({ labels: ['workflow:implementing'] });
  const old = issue.reply('Use tabs.');
  const edits: Script = () => (world.repo.editComment(old.id, 'Use spaces.'), SPLIT);
  world.agents.script = oversizedIn(
    'implementing',
    inTurn('decomposing', edits, () => SINGLE),
  );
  await world.settle();
  expect([issue.park, childrenIn(world)]).toEqual(['late_content_drift', []]);
  const sha = frozenCommit(issue);

  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.park, frozenCommit(issue)]).toEqual(['late_single_decision', sha]);
  expect(adjudications(issue)[1]?.prompt).toContain('Use spaces.');
  authorize(issue);
  await world.settle();
  expect([issue.pings.length, issue.runStages.slice(3)]).toEqual([1, ['validating', 'documenting']]);
});

test('SIZE-14 a reply to an edit takes both to the developer', async () => {
  const { world, issue } = await judged(() => SINGLE);
  issue.edit({ body: 'One table is enough.' });
  await world.settle();
  world.agents.script = inTurn('implementing', dropsAFile);
  issue.reply('Follow the new text.');
  await world.settle();
  expect([issue.pings.length, runsGiven(issue, 'Follow the new text.')[0]?.prompt]).toEqual([
    1,
    expect.stringContaining('One table is enough.'),
  ]);
});

test.for(['implementing', 'fixing', 'documenting'])(
  'SIZE-15 guidance on a commit from %s resumes the developer, and the result is measured',
  async (stage) => {
    const world = await worldWith({ settings: SMALL, script: oversizedIn(stage, SINGLE) });
    const issue = await implemented(world);
    if (stage === 'fixing') await (issue.reply('Add the tables.'), world.settle());
    expect(issue.park).toBe('late_single_decision');
    world.agents.script = (call) =>
      call.role === 'developer' && runsGiven(issue, 'Drop b.txt.').at(0) === issue.runs.at(-1)
        ? dropsAFile(call)
        : undefined;
    issue.reply('Drop b.txt.');
    await world.settle();
    expect(runsGiven(issue, 'Drop b.txt.')).toMatchObject([{ role: 'developer', resumed: issue.runs[0]?.sessionId }]);
    expect([issue.labels, issue.park, adjudications(issue).length]).toEqual([['in_review'], undefined, 1]);
    expect([issue.pull.body.includes('Do not merge'), issue.state['returned_candidate']]).toEqual([false, undefined]);
    expect(await world.git(world.repo.gitDirectory, 'ls-tree', '--name-only', issue.branch, 'a.txt', 'b.txt')).toBe(
      'a.txt',
    );
  },
);

test('SIZE-15 guidance that leaves loose work, a question or the same commit parks, and buys no verdict until `continue`', async () => {
  const { world, issue } = await judged(() => SINGLE);
  const sha = frozenCommit(issue);
  const developers: Script[] = [
    async ({ sh }) => (await sh('rm b.txt'), report()),
    async ({ sh }) => (await sh('git checkout b.txt'), 'Why?'),
    () => report('Both tables stay.'),
  ];
  const parks = [];
  for (const developer of developers) {
    world.agents.script = inTurn('implementing', developer);
    issue.reply('Drop b.txt.');
    await world.settle();
    parks.push(issue.park);
  }
  expect(parks).toEqual(['dirty_worktree', 'agent_question', 'late_revision_unanswered']);
  expect([issue.pulls, adjudications(issue).length, issue.posts.at(-1)]).toEqual([
    [],
    1,
    expect.stringContaining('> Both tables stay.'),
  ]);

  world.agents.script = () => SINGLE;
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.park, frozenCommit(issue), issue.runStages.slice(5)]).toEqual([
    'late_single_decision',
    sha,
    ['decomposing'],
  ]);
});

test('SIZE-15 a developer who vouches for the same commit has it judged again, and its report still goes out', async () => {
  const { world, issue } = await judged(() => SINGLE);
  world.agents.script = (call) =>
    isAdjudication(call) ? SINGLE : call.stage === 'implementing' ? 'ACK: It is one table.' : undefined;
  issue.reply('Is this really one piece?');
  await world.settle();
  expect(issue.runs[2]?.prompt).toMatch(/too many lines[^]*ACK:/);
  expect([issue.park, issue.state['late_generation'], adjudications(issue)[1]?.prompt]).toEqual([
    'late_single_decision',
    2,
    expect.stringContaining('really one piece'),
  ]);

  authorize(issue);
  await world.settle();
  expect([issue.pings.length, issue.runStages.slice(4), issue.pullPosts[0]]).toEqual([
    1,
    ['validating', 'documenting'],
    expect.stringContaining('Adds the tables.'),
  ]);
});

test('SIZE-16 words written before a question was posted are no answer to it, and reach the developer', async () => {
  const world = await worldWith({ settings: SMALL });
  const issue = world.file({ labels: ['workflow:implementing'] });
  world.agents.script = oversizedIn('implementing', () => {
    issue.reply('Drop b.txt.');
    world.agents.script = inTurn('implementing', dropsAFile);
    return QUESTION;
  });
  await world.settle();
  expect([runsGiven(issue, 'Drop b.txt.').map(({ role }) => role), issue.pings.length]).toEqual([['developer'], 1]);
});

test('SIZE-5 a split that does not fit in the state parks, and opens no child', async () => {
  const world = await worldWith({ settings: { ...SMALL, POLL_INTERVAL: '600' } });
  const issue = world.file({ labels: ['workflow:implementing'] });
  world.agents.script = oversizedIn('implementing', () => {
    issue.editState({ padding: 'x'.repeat(58_000 - (issue.stateComment?.body.length ?? 0)) });
    return SPLIT.replace('Take a.txt.', 'Take a.txt. '.repeat(500));
  });
  await world.settle();
  expect([issue.park, childrenIn(world)]).toEqual(['late_result_unrecordable', []]);
});
