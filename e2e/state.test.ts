import { readdirSync, rmSync, truncateSync } from 'node:fs';
import { approve, BOT, commit, OPERATOR, report, requestChanges } from '@org/testing';
import { expect, test } from 'vitest';
import { atWrite, crash, inTurn, STRAIGHT_THROUGH, worldWith } from './setup.ts';

test('PIN-1 state is believed only from our own account, and only as a whole comment', async () => {
  const world = await worldWith();
  const issue = world.file();
  const forged = '<!--orchestrator-state {"pickup_comment_id": 1}-->';
  issue.reply(forged, OPERATOR);
  issue.reply(`As in ${forged}`, BOT);
  await world.settle();
  expect(issue.runStages).toEqual(STRAIGHT_THROUGH);
});

test.for([
  '<!--orchestrator-state {"review_round": 1-->',
  '<!--orchestrator-state []-->',
  '<!--orchestrator-state {"agent_runs_used": "many"}-->',
  '<!--orchestrator-state {"candidate": {"sha": "abc"}}-->',
  '<!--orchestrator-state {"journal": {"effects": [{"kind": "merge"}]}}-->',
])(
  'PIN-2 PIN-7 PIN-9 D7 %s is announced once and never overwritten, and work resumes when it is repaired',
  async (body) => {
    const world = await worldWith();
    const issue = world.file({ labels: ['workflow:implementing'] });
    const { id } = issue.reply(body, BOT);
    await world.settle();
    await world.settle();
    expect(world.repo.comments(1).map((comment) => comment.body)).toEqual([
      body,
      expect.stringContaining(`@${OPERATOR}`),
    ]);
    expect(issue.runs).toEqual([]);

    world.repo.editComment(id, '<!--orchestrator-state {}-->');
    await world.settle({ MAX_AGENT_RUNS_PER_ISSUE: '1' });
    expect(issue.pulls).toHaveLength(1);
  },
);

test('D7 a pinned branch that is not the issue’s own is refused', async () => {
  const world = await worldWith();
  const issues = ['orchestrator/acme__app/issue-9', 'orchestrator/../main', 'main'].map((branch) => {
    const issue = world.file({ labels: ['workflow:implementing'] });
    issue.editState({ rev: 1, branch });
    return issue;
  });
  const before = issues.map(({ state }) => state);
  await world.settle();
  expect([world.agents.runs, issues.map(({ state }) => state)]).toEqual([[], before]);
  for (const { posts } of issues) expect(posts).toEqual([expect.stringContaining('`branch` holds a value')]);
});

test('PIN-3 what another writer adds to the state during a run stays', async () => {
  const world = await worldWith();
  const issue = world.file();
  world.agents.script = inTurn(
    'implementing',
    () => void issue.editState({ ours: { note: 'a --> b' }, issue_total_tokens: 1000 }),
  );
  await world.settle();
  expect(issue.state).toMatchObject({ ours: { note: 'a --> b' }, issue_total_tokens: 1360 });
});

test('PIN-4 RUN-3 OBS-1 an agent does not start, and no event tells of it, until its charge is saved', async () => {
  const world = await worldWith();
  const issue = world.file();
  let refusals = 0;
  world.forge.intercept = ({ method, body }) => {
    if (method !== 'PATCH' || !JSON.stringify(body).includes('agent_runs_used') || refusals === 3) return undefined;
    expect(issue.runs).toEqual([]);
    refusals++;
    return { status: 500 };
  };
  const charges: unknown[] = [];
  world.agents.script = () => void charges.push(issue.state['agent_runs_used']);
  await world.settle();
  expect([refusals, charges]).toEqual([3, [1, 2, 3, 4]]);
  expect(world.events().flatMap(({ phase, used }) => (phase === 'reserved' ? [used] : []))).toEqual(charges);
});

test('PIN-6 EV-2 a verdict that does not fit is refused whole, and nothing of it is posted', async () => {
  const world = await worldWith({ script: inTurn('validating', (call) => requestChanges(call, 'é'.repeat(12_000))) });
  const issue = world.file();
  await world.settle();
  expect([issue.park, issue.pullPosts.length]).toEqual(['reviewer_unrecorded', 1]);

  issue.reply('/orchestrator continue');
  await world.settle();
  expect(issue.pings).toHaveLength(1);
});

test.for([
  { size: 'long', text: 'word '.repeat(11_000).trim(), park: undefined },
  { size: 'too long', text: 'word '.repeat(12_000), park: 'report_undeliverable' },
  { size: 'too wide when escaped', text: '語'.repeat(11_000), park: 'report_undeliverable' },
])('PIN-6 a report that is $size is posted whole, or nothing is pushed', async ({ text, park }) => {
  const world = await worldWith({
    script: inTurn('implementing', async (call) => (await commit(call, 'feat: x'), report(text))),
  });
  const issue = world.file();
  await world.settle();
  const pushed = (await world.repo.head(issue.branch)) !== undefined;
  expect([issue.park, pushed, issue.pullPosts.join().includes(text)]).toEqual([park, !park, !park]);
});

test('a 70,000-character question is cut and marked', async () => {
  const world = await worldWith({ script: inTurn('implementing', () => '語'.repeat(70_000)) });
  const issue = world.file();
  await world.settle();
  expect([issue.park, issue.posts.at(-1)]).toEqual([
    'agent_question',
    expect.stringMatching(/\[cut: \d+ more characters\]/),
  ]);
});

test.for([
  { what: 'the thread', pattern: /issues\/1\/comments/, fate: { cut: true } },
  { what: 'the pull request', pattern: /pulls\/2$/, fate: { status: 404 } },
  { what: 'its reviews', pattern: /reviews/, fate: { status: 502 } },
  { what: 'the remote', pattern: /info\/refs/, fate: { status: 500 } },
] as const)('PIN-8 a failed read of $what is not taken for an empty one', async ({ pattern, fate }) => {
  const world = await worldWith();
  const issue = world.file();
  let failures = 0;
  world.agents.script = inTurn('validating', (call) => {
    world.forge.intercept = ({ method, path }) =>
      method === 'GET' && pattern.test(path) && failures < 3 && ++failures ? fate : undefined;
    return approve(call);
  });
  await world.settle();
  expect([failures, issue.runStages, issue.posts.length, issue.pings.length]).toEqual([3, STRAIGHT_THROUGH, 4, 1]);
});

test('PIN-9 a refused notice is retried, a pasted copy of it proves nothing, and it is said once', async () => {
  const world = await worldWith({ script: inTurn('implementing', () => 'Which file?') });
  const issue = world.file();
  world.forge.intercept = ({ method, body }) => {
    const text = (body as { body?: string } | undefined)?.body ?? '';
    if (method !== 'POST' || !text.includes('Which file?')) return undefined;
    world.forge.intercept = undefined;
    issue.reply(text, 'stranger');
    return { status: 403, message: 'Locked' };
  };
  await world.settle();
  await world.settle();
  expect(issue.posts.filter((post) => post.includes('Which file?'))).toHaveLength(1);
});

test.for([
  /POST .*comments .*orchestrator-state/,
  /POST .*comments .*picking this up/,
  /POST .*app\/pulls /,
  /POST .*comments .*:bell:/,
])('PIN-5 after a crash behind %s, a lagging read does not lead to a second one', async (pattern) => {
  const world = await worldWith({ settings: { GITHUB_SETTLE_SECONDS: '2' } });
  const issue = world.file();
  atWrite(world, pattern, () => {
    world.forge.conditions.readLagMs = 1500;
    setTimeout(() => (world.forge.conditions.readLagMs = 0), 1500);
    return crash(world);
  });
  await world.settle();
  expect([world.repo.comments(1).length, issue.pulls.length, issue.runStages]).toEqual([5, 1, STRAIGHT_THROUGH]);
  expect(world.forge.requests.filter(({ method, path }) => method === 'DELETE' && path.includes('comments'))).toEqual(
    [],
  );
});

test('D22 of a comment that was created twice, the lowest id stands and the other is withdrawn', async () => {
  const world = await worldWith();
  const issue = world.file();
  await world.settle();
  const before = world.repo.comments(1).map(({ id }) => id);
  for (const body of [issue.stateComment?.body, issue.pings[0]]) issue.reply(body ?? '', BOT);
  await world.settle();
  expect(world.repo.comments(1).map(({ id }) => id)).toEqual(before);
});

test('losing the host’s disk costs nothing at rest: the worktree is rebuilt from the branch', async () => {
  const world = await worldWith();
  const issue = world.file();
  await world.settle();
  rmSync(world.path('wt-orchestrator'), { recursive: true });
  issue.reply('Add a line, please.');
  await world.settle();
  expect(issue.pings).toHaveLength(2);
  expect(await world.git(world.repo.gitDirectory, 'show', `${issue.branch}:work/issue-1.txt`)).toMatch(/^feat.*\nfix/);
});

test('a write that GitHub keeps refusing reaches a person', async () => {
  const world = await worldWith({ settings: { POLL_INTERVAL: '600' } });
  const issue = world.file();
  world.forge.intercept = ({ write, path }) =>
    write && path.endsWith('/issues/2/comments') ? { status: 403, message: 'Locked' } : undefined;
  world.start();
  await world.until(() => issue.park);
  expect([issue.park, issue.posts.at(-1)]).toEqual(['step_failed', expect.stringContaining('Locked')]);
});

test('files of the host that a power cut has torn cost at most a run', async () => {
  const world = await worldWith({ settings: { DECOMPOSE: 'off' } });
  const issue = world.file();
  atWrite(world, /^PATCH .*candidate/, () => crash(world));
  await world.start().exited;
  const files = readdirSync(world.directory, { recursive: true, encoding: 'utf8' }).filter((path) =>
    /\.orchestrator\/.*\.json$/.test(path),
  );
  expect(files.length).toBeGreaterThan(2);
  for (const path of files) truncateSync(world.path(path), 5);
  await world.settle();
  expect([issue.pulls.length, issue.pings.length]).toEqual([1, 1]);
  expect(issue.runs.length).toBeLessThanOrEqual(4);
});
