import { BOT, OPERATOR, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { atWrite, crash, inTurn, runsGiven, STRAIGHT_THROUGH, worldWith, writesOf } from './setup.ts';

const allWrites = (world: World) => world.forge.requests.filter(({ write }) => write);
const labelNames = (world: World) => world.repo.labels.map(({ name }) => name);

async function pullBy(world: World, by: string, branch = by.replaceAll(/\W/g, '')) {
  await world.repo.commit(branch, { files: { [branch]: 'x' }, message: 'Theirs' });
  return (await world.repo.createPull(by, { title: 'Theirs', head: branch, base: 'main' })).number;
}

test('D2 LBL-8 LBL-9 a repository’s own labels are never renamed, obeyed or removed', async () => {
  const world = await worldWith();
  const outsiders = ['ready', 'implementing', 'question', 'in_review'].map((label) =>
    world.file({ by: 'stranger', labels: [label] }),
  );
  for (const issue of outsiders) issue.reply('Any news?', 'stranger');
  const [theirs, closed] = [world.file({ labels: ['in_review'] }), world.file({ labels: ['in_review'] })];
  closed.edit({ state: 'closed' });
  const ours = world.file({ labels: ['ready'] });
  await world.settle();

  expect(labelNames(world)).toEqual(
    expect.arrayContaining(['ready', 'workflow:ready', 'implementing', 'workflow:implementing', 'paused']),
  );
  expect([...outsiders, theirs, closed].flatMap(({ posts, runs }) => [...posts, ...runs])).toEqual([]);
  expect([closed.labels, ours.labels, ours.runStages]).toEqual([
    ['in_review'],
    ['ready', 'in_review'],
    STRAIGHT_THROUGH,
  ]);
});

test('LBL-8 a refusal to create labels is logged, and stops nothing', async () => {
  const world = await worldWith();
  world.forge.intercept = ({ write, path }) => (write && path.endsWith('app/labels') ? { status: 403 } : undefined);
  const issue = world.file();
  const { stderr } = await world.settle();
  expect([issue.pings.length, stderr]).toEqual([1, expect.stringContaining('may not have been created')]);
});

test('D3 on an outsider’s issue only a trusted person’s label counts, at any time', async () => {
  const world = await worldWith({ script: inTurn('implementing', () => 'Which file?') });
  const issue = world.file({ by: 'stranger' });
  issue.label('workflow:ready');
  await world.settle();
  expect(issue.park).toBe('agent_question');

  const writes = writesOf(world);
  world.repo.addLabel('triager', issue.number, 'workflow:decomposing');
  await world.settle();
  expect(writesOf(world)).toEqual(writes);
});

test('D3 an outsider’s edit reaches no agent until a trusted person replies, and one after the notice is asked about again', async () => {
  const world = await worldWith({ script: inTurn('implementing', () => 'Which file?') });
  const issue = world.file({ by: 'stranger' });
  issue.label('workflow:ready');
  await world.settle();
  const steps = [
    () => (world.repo.editIssue('stranger', 1, { body: 'First edit.' }), issue.reply('Any file.')),
    () => (world.repo.editIssue('stranger', 1, { body: 'Second edit.' }), issue.reply('Go on.', 'stranger')),
    () => issue.reply('Fine by me.'),
  ];
  const notices = [];
  for (const step of steps) {
    step();
    await world.settle();
    notices.push(issue.posts.filter((post) => post.includes('outsider_edit')).length);
  }
  expect([notices, issue.park, issue.runs.length]).toEqual([[1, 1, 2], 'outsider_edit', 1]);

  issue.reply('/orchestrator continue');
  await world.settle();
  expect(runsGiven(issue, 'Fine by me.').map(({ prompt }) => prompt.includes('Second edit.'))).toEqual([true]);
  expect([issue.pings.length, issue.posts.join().includes('did nothing')]).toEqual([1, false]);
});

test('D3 an edit between the label and our first look parks too', async () => {
  const world = await worldWith();
  const issue = world.file({ by: 'stranger' });
  issue.label('workflow:ready');
  const labelledAt = Date.now();
  await world.until(() => Date.now() > labelledAt + 2100);
  world.repo.editIssue('stranger', 1, { body: 'Something else.' });
  await world.settle();
  expect([issue.park, issue.runs]).toEqual(['outsider_edit', []]);
});

test('D4 a first start with too much to do writes nothing, lists it, and goes on once told how', async () => {
  const world = await worldWith({ settings: { PICKUP_BACKLOG_LIMIT: undefined } });
  const issues = Array.from({ length: 11 }, () => world.file());
  world.file({ by: 'stranger' });
  world.file({ labels: ['backlog'] });
  for (let start = 0; start < 2; start++) {
    const { code, stderr } = await world.start(['serve', '--once']).exited;
    expect([code, allWrites(world), stderr]).toEqual([
      1,
      [],
      expect.stringMatching(/11 items.*#1 "Add a work file".*#11 .*PICKUP_BACKLOG_LIMIT=11/),
    ]);
  }

  issues[0]?.label('Agent');
  await world.settle({ PICKUP_LABEL: 'agent' });
  expect(issues.map(({ posts }) => posts.length > 0)).toEqual(issues.map(({ number }) => number === 1));
});

test('LBL-5 an outsider’s pull request gets the label and one mention, even across a crash', async () => {
  const world = await worldWith();
  world.forge.addUser('renovate[bot]', { bot: true });
  const pulls = [];
  for (const by of ['stranger', OPERATOR, 'renovate[bot]', BOT]) pulls.push(await pullBy(world, by));
  atWrite(world, /POST .*comments/, () => crash(world));
  await world.settle();
  world.start();
  await world.until(() => world.daemons.at(-1)?.stderr.includes('Serving'));
  const later = await pullBy(world, 'newcomer');
  await world.until(() => world.repo.pull(later).labels.length > 0);

  const marked = [['workflow:community_contribution'], [expect.stringContaining(`@${OPERATOR}`)]];
  expect(
    [...pulls, later].map((number) => [
      world.repo.pull(number).labels,
      world.repo.comments(number).map(({ body }) => body),
    ]),
  ).toEqual([marked, [[], []], [[], []], [[], []], marked]);
});

test('D3 an outsider lifts no park by editing and reverting, and gets no text vouched for by swapping it', async () => {
  const world = await worldWith({ script: inTurn('implementing', () => 'Which file?') });
  const issue = world.file({ by: 'stranger', body: 'Original.' });
  issue.label('workflow:ready');
  await world.settle();
  const edits = async (...bodies: string[]) => {
    for (const body of bodies) {
      world.repo.editIssue('stranger', 1, { body });
      await world.settle();
    }
  };
  const posts = issue.posts.length;
  await edits('Changed.', 'Original.', 'Harmful.');
  expect([issue.park, issue.runs.length, issue.posts.length]).toEqual(['agent_question', 1, posts]);

  issue.reply('Any file.');
  await world.settle();
  await edits('Original.', 'Harmless.');
  expect([issue.park, issue.runs.length]).toEqual(['outsider_edit', 1]);
  issue.reply('That reads well.');
  await edits('Harmful.');
  expect([issue.park, issue.runs.length]).toEqual(['outsider_edit', 1]);
});

test('D3 IN-2 a notice of ours vouches for no outsider’s text, even if our account is on the allowlist', async () => {
  const world = await worldWith({ settings: { ALLOWED_ISSUE_AUTHORS: `${OPERATOR},${BOT}` } });
  const issue = world.file({ by: 'stranger' });
  issue.label('workflow:implementing');
  // The notice of damaged state is one whose id cannot be recorded.
  for (const values of [{ rev: 1, vouched_text: 'a'.repeat(64) }, { review_round: 'many' }, { review_round: 0 }]) {
    issue.editState(values);
    await world.settle();
  }
  expect([issue.posts.at(-1), issue.park, issue.runs]).toEqual([
    expect.stringContaining('state_damaged'),
    'outsider_edit',
    [],
  ]);
});
