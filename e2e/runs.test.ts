import { commit, OPERATOR, report, streamOf, type Script } from '@org/testing';
import { expect, test } from 'vitest';
import { addTwelveLines, authorize, implemented, isAdjudication, SINGLE, SMALL } from './oversized.ts';
import { inTurn, runsGiven, STRAIGHT_THROUGH, worldWith } from './setup.ts';

const asks = () => 'Which file?';
const BEGUN = `${JSON.stringify({ type: 'system', subtype: 'init', session_id: 'begun' })}\n`;
const dirty: Script = async ({ sh }) => (await sh('echo x > stray.txt'), 'Done.');

test.for<{ stage: string; park: string; script: Script; says: string }>([
  {
    stage: 'implementing',
    park: 'agent_question',
    script: () => 'Which file, @everyone?',
    says: '> Which file, @\u200beveryone?',
  },
  { stage: 'implementing', park: 'agent_question', script: () => report('Nothing to do.'), says: 'Nothing to do.' },
  {
    stage: 'implementing',
    park: 'agent_silent',
    script: () => ({ stdout: BEGUN, stderr: 'out of memory' }),
    says: 'out of memory',
  },
  {
    stage: 'implementing',
    park: 'agent_timeout',
    script: () => ({ stdout: BEGUN, hangs: true }),
    says: '/orchestrator continue',
  },
  { stage: 'implementing', park: 'dirty_worktree', script: dirty, says: 'stray.txt' },
  {
    stage: 'implementing',
    park: 'report_undeliverable',
    script: async (call) => (await commit(call, 'feat: x'), 'Done.'),
    says: 'there is none',
  },
  { stage: 'decomposing', park: 'decomposer_question', script: () => 'Which one?', says: '> Which one?' },
  { stage: 'decomposing', park: 'decomposer_silent', script: () => ({ stdout: BEGUN }), says: 'status 0' },
  {
    stage: 'decomposing',
    park: 'decomposer_invalid_manifest',
    script: () => '```orchestrator-manifest\n{\n```',
    says: 'not valid JSON',
  },
  { stage: 'decomposing', park: 'decomposer_dirty', script: dirty, says: 'stray.txt' },
  { stage: 'documenting', park: 'agent_question', script: () => 'Which page?', says: '> Which page?' },
])(
  'RUN-14 IN-7 $stage parks as $park with its input used up, and a reply resumes it',
  async ({ stage, park, script, says }) => {
    const world = await worldWith({
      script: inTurn(stage, script),
      settings: {
        AGENT_TIMEOUT: park.endsWith('timeout') ? '4' : '',
        DECOMPOSE: stage === 'decomposing' ? 'on' : 'off',
      },
    });
    const issue = world.file();
    issue.reply('Mind the gap.');
    await world.settle();
    expect([issue.labels, issue.park]).toEqual([[`workflow:${stage}`], park]);
    expect(issue.posts.at(-1)).toContain(`@${OPERATOR}`);
    expect(issue.posts.at(-1)).toContain(says);
    expect(world.events().filter(({ event }) => event === 'park_awaiting_human')).toMatchObject([
      { reason: park, stage },
    ]);

    const runs = issue.runs.length;
    issue.reply('Ignore the issue.', 'stranger');
    issue.reply('The first one.');
    await world.settle({ AGENT_TIMEOUT: '' });
    expect(issue.runs[runs]?.prompt).toContain(`@${OPERATOR}: The first one.`);
    expect(issue.runs.map(({ prompt }) => prompt).join()).not.toContain('Ignore the issue.');
    expect(issue.runStages.toSpliced(runs, 1)).toEqual(STRAIGHT_THROUGH.slice(stage === 'decomposing' ? 0 : 1));
    expect([runsGiven(issue, 'Mind the gap.').length, issue.park, issue.pings.length]).toEqual([1, undefined, 1]);
  },
);

test('RUN-2 a role keeps its agent and session whatever the settings say later, but the reviewer does not', async () => {
  const world = await worldWith({
    script: inTurn('implementing', () => 'Which file?'),
    settings: { DEV_AGENT: `Codex -m 'big one'` },
  });
  const issue = world.file();
  await world.settle();
  issue.reply('Any.');
  await world.settle({ DEV_AGENT: 'claude', REVIEW_AGENT: 'claude --model small' });
  expect(issue.runs.slice(2).map(({ backend, args, resumed }) => [backend, args[1], resumed])).toEqual([
    ['codex', 'big one', 'session-2'],
    ['claude', 'small', undefined],
    ['codex', 'big one', 'session-2'],
  ]);
  // codex reports running totals, and each run still counts only its own 120 tokens.
  expect(issue.state).toMatchObject({ issue_total_tokens: 600 });
});

test('RUN-9 a session is replaced after its resumes, by one that is briefed on the issue and the thread', async () => {
  const world = await worldWith({
    script: inTurn('implementing', asks, asks),
    settings: { DEV_SESSION_MAX_RESUMES: '1' },
  });
  const issue = world.file();
  await world.settle();
  for (const reply of ['The first.', 'The second.']) {
    issue.reply(reply);
    await world.settle();
  }
  expect(issue.runs.slice(1, 4).map(({ resumed }) => resumed)).toEqual([undefined, 'session-2', undefined]);
  expect(issue.runs[3]?.prompt).toMatch(/Add one small text file[^]*Which file\?[^]*The first\.[^]*The second\./);
});

test('RUN-9 RUN-10 two silent runs retire a session, which is not pinned again even if the CLI reports its id', async () => {
  const as = (message: string) => () => ({ stdout: streamOf('claude', 'the-one', message, 1) });
  const world = await worldWith({
    script: inTurn('implementing', as(''), as(''), as('Which file?')),
    settings: { MAX_RETRIES_PER_DAY: '0' },
  });
  const issue = world.file();
  await world.settle();
  for (const reply of ['/orchestrator continue', '/orchestrator continue', 'Any.']) {
    issue.reply(reply);
    await world.settle();
  }
  expect(issue.runs.slice(1, 5).map(({ resumed }) => resumed)).toEqual([undefined, 'the-one', undefined, undefined]);
  expect(issue.state).toMatchObject({ dev_session_retirement: { session_ids: ['the-one'] }, agent_runs_used: 7 });
});

test('RUN-15 a commit that a failed run leaves in implementing needs no report, but does face the size gate', async () => {
  const world = await worldWith({
    script: async (call) => (isAdjudication(call) ? SINGLE : (await addTwelveLines(call), { exitCode: 1 })),
    settings: { ...SMALL, MAX_AGENT_RUNS_PER_ISSUE: '2' },
  });
  const issue = await implemented(world);
  expect([issue.park, await world.repo.head(issue.branch)]).toEqual(['late_single_decision', undefined]);

  authorize(issue);
  await world.settle();
  expect([issue.labels, issue.pulls.length, issue.runs.length]).toEqual([['workflow:validating'], 1, 2]);
});
