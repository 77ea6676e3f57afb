import { commit, manifest, OPERATOR, report, streamOf } from '@org/testing';
import { expect, test } from 'vitest';
import { designer } from './conversing.ts';
import { captured, forever, inTurn, isRunning, runsGiven, usageLimitFor, worldWith } from './setup.ts';

const mentions = (posts: string[]) =>
  posts.filter((post) => post.includes(`@${OPERATOR}`) && !post.startsWith(':bell:'));

// The readers' own tests give every capture its class. These follow each class through the engine.
test.for([
  ['claude', 'connection-refused'],
  ['codex', 'rate-limit-429'],
] as const)(
  'D14 RUN-11 IN-7 %s failing with %s is tried again on the same input, and nobody is called',
  async ([backend, name]) => {
    const fails = () => captured(backend, name);
    const world = await worldWith({
      script: inTurn('implementing', fails, fails),
      settings: { DECOMPOSE: 'off', DEV_AGENT: backend, MAX_RETRIES_PER_DAY: '1' },
    });
    const issue = world.file();
    issue.reply('Mind the gap.');
    await world.settle();
    expect([runsGiven(issue, 'Mind the gap.').length, issue.pings.length, mentions(issue.posts)]).toEqual([3, 1, []]);
  },
);

test.for([
  { stage: 'implementing', backend: 'claude', park: 'agent_silent' },
  { stage: 'validating', backend: 'codex', park: 'reviewer_failed' },
] as const)('D14 after three tries in $stage it gives up, and names the cause', async ({ stage, backend, park }) => {
  const world = await worldWith({
    script: (call) => (call.stage === stage ? captured(backend, 'overloaded-529') : undefined),
  });
  const issue = world.file();
  await world.settle();
  await world.settle();
  expect([issue.park, issue.runStages.filter((name) => name === stage).length]).toEqual([park, 3]);
  expect(mentions(issue.posts)).toEqual([expect.stringContaining('Overloaded')]);
});

test.for([
  ['claude', 'root-refused', 1],
  ['claude', 'context-overflow', 1],
  ['claude', 'bad-model', 0],
  ['codex', 'prompt-too-large', 1],
] as const)(
  'RUN-11 %s failing with %s and status %i parks as a failure, never as an answer',
  async ([backend, name, code]) => {
    const world = await worldWith({
      script: () => captured(backend, name, code),
      settings: { DECOMPOSE: 'off', DEV_AGENT: backend },
    });
    const issue = world.file();
    await world.settle();
    expect([issue.park, issue.runs.length]).toEqual(['agent_silent', 1]);
  },
);

test.for([
  ['claude', 'resume-unknown', 1],
  ['codex', 'resume-unknown-name', 0],
  ['codex', 'context-overflow', 1],
] as const)(
  'RUN-9 RUN-10 %s answering a resume with %s gets one fresh session, briefed again',
  async ([backend, name, code]) => {
    const world = await worldWith({
      script: inTurn('documenting', () => captured(backend, name, code)),
      settings: { DEV_AGENT: backend },
    });
    const issue = world.file();
    await world.settle();
    expect(issue.runs.slice(3).map(({ resumed }) => resumed)).toEqual(['session-2', undefined]);
    expect(issue.runs[4]?.prompt).toContain('Add one small text file');
    expect(issue.state).toMatchObject({
      dev_session_id: 'session-5',
      dev_session_retirement: { session_ids: ['session-2'] },
    });
    expect([issue.pings.length, mentions(issue.posts)]).toEqual([1, []]);
  },
);

test('D14 a usage limit pauses the backend for all issues until its reset, spends no retry and calls nobody', async () => {
  const world = await worldWith({
    script: inTurn('implementing', () => usageLimitFor(4)),
    settings: { DECOMPOSE: 'off', MAX_RETRIES_PER_DAY: '1' },
  });
  const issues = [world.file(), world.file()];
  await world.settle();
  await world.settle();
  expect([world.agents.runs.length, issues.flatMap(({ park }) => park ?? [])]).toEqual([1, ['agent_usage_limit']]);

  world.start();
  await world.until(() => issues.every(({ pings }) => pings.length > 0));
  expect([world.agents.runs.length, mentions(issues.flatMap(({ posts }) => posts))]).toEqual([7, []]);
});

test('RUN-12 D14 a reviewer out of quota waits, and continue buys a fresh review', async () => {
  const world = await worldWith({ script: inTurn('validating', () => captured('codex', 'usage-limit')) });
  const issue = world.file();
  await world.settle();
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual(['reviewer_usage_limit', 3]);
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.runs[3]?.role, issue.pings.length]).toEqual(['reviewer', 1]);
});

test('RUN-11 D14 a final message that is only a usage-limit notice is no question', async () => {
  const notice = `Claude AI usage limit reached|${Math.ceil(Date.now() / 1000) + 3600}`;
  const world = await worldWith({ script: inTurn('implementing', () => notice) });
  const issue = world.file();
  await world.settle();
  expect([issue.park, mentions(issue.posts)]).toEqual(['agent_usage_limit', []]);
});

test.for([
  ['claude', 'auth-401'],
  ['codex', 'quota'],
] as const)(
  'D14 %s failing with %s pauses the backend with one mention, and one continue resumes every issue',
  async ([backend, name]) => {
    const settings = { DECOMPOSE: 'off', DEV_AGENT: backend, MAX_PARALLEL_ISSUES_PER_REPO: '2' };
    const world = await worldWith({ script: () => captured(backend, name), settings });
    const issues = [world.file(), world.file(), world.file()];
    await world.settle();
    const called = issues.filter(({ posts }) => mentions(posts).length > 0);
    expect([called.map(({ park }) => park), world.agents.runs.length < 3]).toEqual([['agent_login_failed'], true]);

    world.agents.script = undefined;
    called[0]?.reply('/orchestrator continue');
    await world.settle();
    await world.settle();
    expect(issues.map(({ pings }) => pings.length)).toEqual([1, 1, 1]);
  },
);

test('a CLI that stalls silently is stopped, and one that has answered and does not exit keeps its answer', async () => {
  const world = await worldWith({ settings: { AGENT_IDLE_TIMEOUT: '3' } });
  const decomposer = inTurn('decomposing', () => ({ stdout: streamOf('claude', 'one', manifest(), 1), hangs: true }));
  world.agents.script = (call) => decomposer(call) ?? { hangs: true };
  const issue = world.file();
  await world.settle();
  expect([issue.runStages, issue.park]).toEqual([['decomposing', 'implementing'], 'agent_timeout']);
  expect(issue.runs.map(({ pid }) => isRunning(pid))).toEqual([false, false]);
});

test('what an agent leaves running does not outlive its run, or a daemon that is killed', async () => {
  const world = await worldWith();
  const left: number[] = [];
  const leave = `setsid sleep 600 >/proc/$PPID/fd/1 2>&1 & echo $!`;
  world.agents.script = inTurn(
    'implementing',
    async (call) => {
      left.push(Number(await call.sh(leave)));
      await world.daemons[0]?.stop('SIGKILL');
      return { hangs: true };
    },
    async (call) => {
      expect(left.map(isRunning)).toEqual([false]);
      left.push(Number(await call.sh(leave)));
      await commit(call, 'feat: x');
      return report();
    },
  );
  const issue = world.file();
  await world.settle();
  expect([left.map(isRunning), issue.pings.length]).toEqual([[false, false], 1]);
});

test.for([
  { times: 1, park: undefined },
  { times: 2, park: 'agent_execution_failed' },
])(
  'RUN-13 a run that ends mid-command gets one charged continuation: after $times, the park is $park',
  async ({ times, park }) => {
    const world = await worldWith({ settings: { DECOMPOSE: 'off', DEV_AGENT: 'agy' } });
    // The scripted CLI does not mind which name it is started by.
    world.settings['AGY_BIN'] = world.path('bin/claude');
    const stream = (state: string, response: string) => ({
      stdout: [
        { event: 'init', conversation_id: 'talk', init: {} },
        { event: 'step_update', step_update: { step_index: 1, step_type: 'tool', state } },
        { event: 'result', result: { status: 'SUCCESS', response } },
      ]
        .map((event) => `${JSON.stringify(event)}\n`)
        .join(''),
    });
    const issue = world.file();
    world.agents.script = async (call) => {
      if (call.stage === 'documenting') return stream('DONE', 'DOCS: NO_CHANGE');
      if (call.stage !== 'implementing') return undefined;
      if (issue.runs.length <= times) return stream('ACTIVE', 'Waiting for the tests.');
      await commit(call, 'feat: x');
      return stream('DONE', report());
    };
    await world.settle();
    expect([issue.park, issue.state['agent_runs_used']]).toEqual([park, park ? 2 : 4]);
    expect(issue.runs[1]).toMatchObject({
      args: expect.arrayContaining(['talk']),
      prompt: expect.stringContaining('still running'),
    });
  },
);

test.for([
  { label: 'workflow:decomposing', hangs: 'decomposing', park: 'decomposer_timeout', next: undefined },
  { label: 'workflow:implementing', hangs: 'validating', park: 'reviewer_timeout', next: undefined },
  { label: 'discussion', hangs: 'discussion', park: 'discussion_timeout', next: 'discussion_response' },
])('a run in $hangs that is out of time parks as $park, and a reply goes on', async ({ label, hangs, park, next }) => {
  const world = await worldWith({ script: inTurn(hangs, forever), settings: { POLL_INTERVAL: '600' } });
  const issue = world.file({ labels: [label] });
  await world.settle(hangs === 'validating' ? { REVIEW_TIMEOUT: '1' } : { AGENT_TIMEOUT: '1' });
  expect(issue.park).toBe(park);
  world.agents.script = designer;
  issue.reply('Try again.');
  await world.settle();
  expect([issue.park, issue.pings.length]).toEqual([next, next ? 0 : 1]);
});
