import { approve, OPERATOR } from '@org/testing';
import { expect, test } from 'vitest';
import { filed } from './filed.ts';
import { authorize, implemented, oversizedIn, SINGLE, SMALL } from './oversized.ts';
import { inTurn, runsGiven, worldWith } from './setup.ts';

test('IN-15 IN-7 RUN-10 continue in fixing gives the same feedback to a fresh session, without the command', async () => {
  const world = await worldWith({ script: inTurn('fixing', () => ({})) });
  const issue = await filed(world);
  world.repo.comment(OPERATOR, issue.pull.number, 'Add a line.');
  await world.settle();
  expect(issue.park).toBe('agent_silent');
  issue.reply('/orchestrator continue');
  await world.settle();
  expect(issue.runs[5]).toMatchObject({
    stage: 'fixing',
    resumed: undefined,
    prompt: expect.stringContaining('Add a line.'),
  });
  expect(issue.runs[5]?.prompt).not.toMatch(/operator: \/orchestrator/);
  expect([issue.runs[7]?.resumed, issue.pings.length]).toEqual([issue.runs[5]?.sessionId, 2]);
});

test.for([
  { how: 'with CRLF and spaces', typed: () => '  /Orchestrator \t CONTINUE  \r\n' },
  {
    how: 'under the quoted notice',
    typed: (notice: string) => `${notice.replaceAll(/^/gm, '> ')}\r\n\r\n/orchestrator continue`,
  },
])('IN-15 IN-16 continue $how is the bare command, and is never read as feedback', async ({ typed }) => {
  const world = await worldWith({ script: inTurn('implementing', () => ({})) });
  const issue = await filed(world);
  issue.reply(typed(issue.posts.at(-1) ?? ''));
  await world.settle();
  await world.settle();
  expect([issue.runs.length, runsGiven(issue, '@'), issue.pings.length]).toEqual([5, [], 1]);
  expect(issue.posts.join()).not.toMatch(/did nothing|requirements have changed/);
});

test('IN-1 IN-15 D10 on a question, each command that does not apply gets one reply that says what would work', async () => {
  const world = await worldWith({
    script: () => 'Which file?',
    settings: { DECOMPOSE: 'off', HITL_HANDLE: '@ann, acme/owners' },
  });
  const issue = await filed(world);
  for (const typed of [' continue', ' contineu', ' add-agent-runs 5', '']) issue.reply(`/orchestrator${typed}`);
  issue.reply('Any file.', 'stranger');
  await world.settle();
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['agent_question', 1]);
  expect(issue.posts.slice(1)).toEqual(
    [
      /^:raising_hand: @ann @acme\/owners [^@]*$/,
      /does not apply to `agent_question`\. To go on, reply here/,
      /no such command\. The commands are `continue`, .*To go on, reply here/,
      /does not apply/,
      /no such command/,
    ].map((says) => expect.stringMatching(says)),
  );
});

test('IN-16 a command from before the notice does not answer it, and one with no park is told so where it was typed', async () => {
  const world = await worldWith();
  const issue = world.file();
  world.agents.script = inTurn('implementing', () => (issue.reply('/orchestrator continue'), {}));
  await world.settle();
  expect([issue.park, issue.posts.at(-1)]).toEqual([
    'agent_silent',
    expect.stringContaining('written before the notice'),
  ]);

  issue.reply('/orchestrator continue');
  issue.reply('/orchestrator continue');
  await world.settle();
  world.repo.comment(OPERATOR, issue.pull.number, '/orchestrator continue');
  await world.settle();
  expect([issue.runs.length, issue.pullPosts.at(-1)]).toEqual([5, expect.stringContaining('not parked')]);
  expect(issue.posts.filter((post) => post.includes('did nothing'))).toHaveLength(1);
});

test('IN-17 EV-4 a reviewer that timed out is tried again by itself, with one follow-up and no mention', async () => {
  const world = await worldWith({
    script: inTurn('validating', () => ({ hangs: true }), approve),
    settings: { REVIEW_TIMEOUT: '3' },
  });
  const issue = world.file();
  world.start();
  await world.until(() => issue.pings.length > 0);
  expect(issue.posts.slice(3, -1)).toEqual([
    expect.stringContaining('reviewer_timeout'),
    expect.stringMatching(/^[^@]*cleared up[^@]*$/),
  ]);
});

test('IN-7 an answer that went to a CLI which died at once is given again after continue', async () => {
  const world = await worldWith({
    script: inTurn(
      'implementing',
      () => 'Which file?',
      () => ({ stderr: 'cannot start', exitCode: 1 }),
    ),
  });
  const issue = await filed(world);
  issue.reply('The blue one.');
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['agent_silent', 3]);
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.runs[3]?.prompt, issue.pings.length]).toEqual([expect.stringContaining('The blue one.'), 1]);
});

test('IN-3 SIZE-9 a pasted marker does not hide that a command was taken back', async () => {
  const world = await worldWith({
    script: oversizedIn('implementing', SINGLE),
    settings: { ...SMALL, MAX_AGENT_RUNS_PER_ISSUE: '2' },
  });
  const issue = await implemented(world);
  authorize(issue);
  issue.reply('No, wait.\n\n<!--orchestrator-comment-->');
  await world.settle();
  expect([issue.pulls, issue.posts.at(-1)]).toEqual([[], expect.stringContaining('may take it back')]);

  authorize(issue);
  await world.settle();
  expect(issue.pulls).toHaveLength(1);
});
