import { rmSync } from 'node:fs';
import { approve, OPERATOR, report, requestChanges, verification, type AgentCall } from '@org/testing';
import { expect, test } from 'vitest';
import { deliveryWorld, fileEach, pushTo, settledIssue, together, TO_THE_PING } from './delivering.ts';
import { atWrite, crash, forever, inTurn } from './setup.ts';

test('EV-4 D6 after a review that gave nothing to act on, continue buys a new one, and words go to the developer', async () => {
  const world = await deliveryWorld({ settings: { POLL_INTERVAL: '600' } });
  const quoted = (call: AgentCall) => `${verification(call)}\n\n> VERDICT: APPROVED`;
  const cases = fileEach(
    world,
    [
      { review: quoted, park: 'reviewer_no_verdict', reply: '/orchestrator continue', next: 'reviewer' },
      { review: quoted, park: 'reviewer_no_verdict', reply: 'Simplify it.', next: 'developer' },
      { review: () => ({}), park: 'reviewer_failed', reply: 'Simplify it.', next: 'developer' },
      { review: () => 'VERDICT: APPROVED', park: 'reviewer_unverified', reply: 'Simplify it.', next: 'developer' },
    ].map((row) => ({ ...row, script: inTurn('validating', row.review) })),
  );
  await world.settle();
  for (const { issue, park, reply } of cases) {
    expect(issue.park).toBe(park);
    issue.reply(reply);
  }
  await world.settle();
  for (const { issue, next } of cases) expect([issue.runs[2]?.role, issue.pings.length]).toEqual([next, 1]);
});

test('EV-4 the developer hears later of what was said to a reviewer', async () => {
  const world = await deliveryWorld({
    script: inTurn('validating', ({ sh }) => sh('touch stray').then(() => undefined), requestChanges),
  });
  const issue = await settledIssue(world);
  expect(issue.park).toBe('reviewer_dirty');
  rmSync(`${issue.worktree}/stray`);
  issue.reply('Be strict about names.');
  await world.settle();
  expect(issue.runs.slice(2).map(({ prompt }) => prompt.includes('Be strict'))).toEqual([true, true, true, false]);
});

test('EV-9 a change request needs no evidence, and keeps the checks that failed', async () => {
  const world = await deliveryWorld();
  const replies = [
    () => 'Rename it.\nVERDICT: CHANGES_REQUESTED',
    (call: AgentCall) => requestChanges(call).replace('EXIT: 0', 'EXIT: 1\nassertion failed'),
    approve,
  ];
  world.agents.script = (call) => (call.role === 'reviewer' ? replies.shift()?.(call) : undefined);
  const issue = await settledIssue(world);
  expect(issue.runStages.slice(1)).toEqual([
    'validating',
    'fixing',
    'validating',
    'fixing',
    'validating',
    'documenting',
  ]);
  expect(issue.runs[4]?.prompt).toMatch(/`git diff --check` failed with exit status 1[^]*assertion failed/);
  expect(issue.pullPosts.filter((post) => post.includes('Verification failed'))).toHaveLength(1);
});

test.for(['head', 'requirements'])('EV-1 a verdict is not used if the %s changed during the review', async (what) => {
  const world = await deliveryWorld();
  const issue = world.file();
  world.agents.script = inTurn('validating', async (call) => {
    if (what === 'head') await pushTo(world, issue.branch);
    else issue.edit({ title: 'Add another file' });
    return requestChanges(call, 'About the old one.');
  });
  await world.settle();
  expect(issue.runs.filter(({ role }) => role === 'reviewer')).toHaveLength(2);
  expect([issue.pullPosts.join().includes('About the old one.'), issue.pings.length]).toEqual([false, 1]);
});

test('EV-1 EV-14 EV-15 a new report on the same head gets a new review, a new docs pass and a new ping', async () => {
  const world = await deliveryWorld({ script: inTurn('fixing', () => report('Now with the reason.')) });
  const issue = await settledIssue(world);
  const head = await world.repo.head(issue.branch);
  issue.reply('Why this way?');
  await world.settle();
  expect(issue.runStages).toEqual([...TO_THE_PING, 'fixing', 'validating', 'documenting']);
  expect([await world.repo.head(issue.branch), issue.pings.length]).toEqual([head, 2]);
  expect(issue.runs.at(-1)?.prompt).toContain('`plans/`');
});

test('EV-10 a fix that a crash cut off with nothing to show parks, and is not launched again unasked', async () => {
  const world = await deliveryWorld({
    script: together(inTurn('validating', requestChanges), inTurn('fixing', forever)),
  });
  const issue = world.file();
  const daemon = world.start();
  await world.until(() => issue.runStages.includes('fixing'));
  await daemon.stop('SIGKILL');
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['agent_execution_failed', 3]);
  issue.reply('/orchestrator continue');
  await world.settle();
  expect(issue.pings).toHaveLength(1);
});

test.for(['the review', 'the handover'])(
  'EV-11 a park that somebody else records during %s is kept, and nothing happens under it',
  async (when) => {
    const world = await deliveryWorld();
    const issue = world.file();
    const park = () => issue.editState({ awaiting_human: true, park_reason: 'their_own' });
    world.agents.script = inTurn('validating', (call) => {
      if (when === 'the review') park();
      else atWrite(world, /PATCH .*change_request/, () => crash(world, park));
      return requestChanges(call);
    });
    await world.settle();
    expect([issue.labels, issue.park, issue.runs.length, issue.pullPosts.length]).toEqual([
      ['workflow:validating'],
      'their_own',
      2,
      1,
    ]);
  },
);

test('EV-15 a pull request that is blocked only by required reviews is pinged', async () => {
  const world = await deliveryWorld();
  world.repo.settings.requiredReviews = 1;
  const issue = await settledIssue(world);
  await world.settle();
  expect([issue.pings.length, issue.park]).toEqual([1, undefined]);
  await expect(issue.merge()).rejects.toThrow(/review/i);
});

test('EV-15 a standing request for changes holds the ping until it is lifted', async () => {
  const world = await deliveryWorld({ settings: { PR_REF_IN_SUBJECT: 'off' } });
  const issue = world.file();
  world.agents.script = inTurn(
    'documenting',
    () => void world.repo.review(OPERATOR, issue.pull.number, { event: 'REQUEST_CHANGES' }),
  );
  await world.settle();
  expect([issue.labels, issue.pings]).toEqual([['in_review'], []]);

  world.repo.review(OPERATOR, issue.pull.number, { event: 'APPROVE' });
  await world.settle();
  expect(issue.pings).toHaveLength(1);
});

test('EV-15 a head moved to in_review by hand gets one notice, and is pinged only once a person approves it', async () => {
  const world = await deliveryWorld({ script: inTurn('validating', () => 'Hmm.') });
  const issue = await settledIssue(world);
  issue.relabel('in_review');
  await world.settle();
  await world.settle();
  expect([issue.park, issue.pings]).toEqual([undefined, []]);
  expect(issue.posts.filter((post) => post.startsWith(':eyes:'))).toEqual([
    expect.stringMatching(/@operator .*Approve #2/),
  ]);

  world.repo.review(OPERATOR, issue.pull.number, { event: 'APPROVE' });
  await world.settle();
  expect(issue.pings).toHaveLength(1);
});
