import { writeFileSync } from 'node:fs';
import {
  commit,
  OPERATOR,
  report,
  resolveConflict,
  workFile,
  type World,
  type IssueView,
  type Script,
} from '@org/testing';
import { expect, test } from 'vitest';
import {
  atWrite,
  crash,
  forever,
  inTurn,
  refusePushes,
  runsGiven,
  STRAIGHT_THROUGH,
  worldWith,
  writesOf,
} from './setup.ts';

const WORK = workFile({ issue: 1 });
const REFRESH = ['validating', 'validating', 'documenting'];
const FORCED = 'git cat-file -e $old 2>/dev/null && ! git merge-base --is-ancestor $old $new';

const moveBase = (world: World, path = `other-${Math.random()}.txt`, text = 'theirs\n') =>
  world.repo.commit('main', { files: { [path]: text }, message: 'Move' });
const isOnBase = async (world: World, { branch }: IssueView) =>
  (await world.git(world.repo.gitDirectory, 'rev-list', `${branch}..main`)) === '';
const notices = (issue: IssueView) => issue.pullPosts.filter((post) => post.includes('Rebased onto'));

async function inReview(world: World): Promise<IssueView> {
  const issue = world.file();
  await world.settle();
  return issue;
}

test('SYNC-1 SYNC-2 SYNC-10 SYNC-11 SYNC-13 a running daemon fetches a moved base once, and each head gets a new report and new evidence', async () => {
  const world = await worldWith();
  const issues = [world.file(), world.file()];
  await world.settle();
  for (const issue of issues) issue.editState({ review_round: 2 });
  const daemon = world.start();
  await world.until(() => daemon.stderr.includes('Serving'));
  const fetches = () =>
    world
      .git(world.clone, 'reflog', 'show', '--format=%gs', 'origin/main')
      .then((log) => log.split('\n').filter((line) => line.startsWith('fetch')));
  await moveBase(world);
  await world.until(() => issues.every(({ pings }) => pings.length === 2));

  expect(await fetches()).toHaveLength(1);
  expect(world.events().filter(({ event }) => event === 'base_rebased')).toHaveLength(2);
  for (const issue of issues) {
    const head = await world.repo.head(issue.branch);
    expect([await isOnBase(world, issue), notices(issue).length, issue.runStages.slice(4)]).toEqual([true, 1, REFRESH]);
    expect(issue.state).toMatchObject({
      review_round: 0,
      developer_report_current: { sha: head },
      verification_evidence_current: { tested: head },
    });
    expect(issue.runs[5]?.prompt).not.toContain('REUSED');
    expect(await issue.subjects()).toEqual([`feat: add the work file (#${issue.pull.number})`]);
  }
});

test.for(['validating', 'documenting'])(
  'SYNC-2 a base that moves during %s is followed before the ping',
  async (stage) => {
    const world = await worldWith();
    world.agents.script = inTurn(stage, async () => void (await moveBase(world)));
    const issue = await inReview(world);
    expect([await isOnBase(world, issue), notices(issue).length, issue.pings.length]).toEqual([true, 1, 1]);
  },
);

test('SYNC-2 feedback that waits is fixed on the rebased head, and that fix brings the report', async () => {
  const world = await worldWith();
  const issue = await inReview(world);
  await moveBase(world);
  issue.reply('Add a line.');
  await world.settle();
  expect([issue.runStages.slice(4), await isOnBase(world, issue), runsGiven(issue, 'Add a line.').length]).toEqual([
    ['fixing', 'validating', 'documenting'],
    true,
    1,
  ]);
});

test('SYNC-10 several moves before the review starts cost one review', async () => {
  const world = await worldWith();
  const issue = await inReview(world);
  await moveBase(world);
  await moveBase(world);
  world.agents.script = inTurn('validating', async () => void (await moveBase(world)));
  await world.settle();
  expect([
    issue.runs.slice(4).filter(({ role }) => role === 'reviewer').length,
    notices(issue).length,
    issue.pings.length,
  ]).toEqual([1, 2, 2]);
});

test.for([
  { park: 'agent_question', end: () => 'Which file?', rebased: true },
  { park: 'agent_timeout', end: async ({ sh }) => (await sh('touch loose'), forever()), rebased: false },
] satisfies { park: string; end: Script; rebased: boolean }[])(
  'SYNC-1 SYNC-4 with no pull request, commits under $park are rebased locally: $rebased',
  async ({ park, end, rebased }) => {
    const world = await worldWith({ settings: { AGENT_TIMEOUT: '4' } });
    let sawBase;
    world.agents.script = inTurn(
      'implementing',
      () => 'May I?',
      async (call) => (park === 'agent_timeout' ? (await commit(call, 'feat: x'), end(call)) : end(call)),
      async ({ sh }) => ((sawBase = (await sh('ls')).includes('other')), 'And now?'),
    );
    const issue = await inReview(world);
    if (rebased) await world.git(issue.worktree, 'commit', '--allow-empty', '-qm', 'feat: by hand');
    if (rebased) writeFileSync(`${issue.worktree}/mine`, 'x');
    if (rebased)
      await world.git(issue.worktree, 'add', '-A').then(() => world.git(issue.worktree, 'commit', '-qm', 'feat: more'));
    issue.reply('Yes.');
    await world.settle();
    expect(issue.park).toBe(park);

    await world.git(issue.worktree, 'clean', '-fq');
    await moveBase(world);
    issue.reply('Go on.');
    await world.settle();
    expect([sawBase, runsGiven(issue, 'Go on.').length, await world.repo.head(issue.branch)]).toEqual([
      rebased,
      1,
      undefined,
    ]);
  },
);

test.for(['parked', 'paused', 'dirty', 'closed', 'waiting for a push'])(
  'SYNC-4 SYNC-5 LBL-3 a pull request that is %s is not rebased',
  async (what) => {
    const world = await worldWith({
      settings: { POLL_INTERVAL: '600' },
      script: what === 'parked' ? inTurn('validating', () => 'Hmm.') : undefined,
    });
    const allow = what === 'waiting for a push' ? refusePushes(world, FORCED) : undefined;
    const issue = await inReview(world);
    allow?.();
    if (what === 'paused') issue.label('paused');
    if (what === 'dirty') writeFileSync(`${issue.worktree}/loose.txt`, '');
    if (what === 'closed') issue.edit({ state: 'closed' });
    const head = await world.repo.head(issue.branch);
    await moveBase(world);
    await world.settle();
    expect(await world.repo.head(issue.branch)).toBe(head);
  },
);

test('SYNC-5 SYNC-6 a refused rebase leaves the branch as it was, and a reply retries it without becoming feedback', async () => {
  const world = await worldWith();
  const issue = await inReview(world);
  const head = await world.repo.head(issue.branch);
  const allow = refusePushes(world, FORCED);
  await moveBase(world);
  await world.settle();
  expect([issue.park, await world.git(issue.worktree, 'rev-parse', 'HEAD')]).toEqual([
    'auto_base_rebase_push_failed',
    head,
  ]);

  allow();
  issue.reply('Force pushes are allowed now.');
  await world.settle();
  expect([issue.runStages.slice(4), runsGiven(issue, 'Force pushes'), await isOnBase(world, issue)]).toEqual([
    REFRESH,
    [],
    true,
  ]);
});

test('SYNC-6 a base with another history parks', async () => {
  const world = await worldWith();
  const issue = await inReview(world);
  const root = await world.git(world.repo.gitDirectory, 'commit-tree', '-m', 'Anew', 'main^{tree}');
  await world.git(world.repo.gitDirectory, 'update-ref', 'refs/heads/main', root);
  await world.settle();
  expect(issue.park).toBe('base_rewritten');
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.park, issue.posts.at(-1)]).toEqual([
    'auto_base_rebase_failed',
    expect.stringContaining('unrelated histories'),
  ]);
});

test.for(['rolled back', 'paused and relabelled', 'dirtied'])(
  'SYNC-8 an unfinished rebase is not pushed if the issue was %s meanwhile',
  async (what) => {
    const world = await worldWith();
    const issue = await inReview(world);
    const base = await moveBase(world);
    let stale = '';
    atWrite(world, /PATCH .*kind.{1,6}push/, () =>
      crash(world, async () => {
        stale = (issue.state['candidate'] as { sha: string }).sha;
        if (what === 'rolled back')
          await world.git(world.repo.gitDirectory, 'update-ref', `refs/heads/${issue.branch}`, `${base}~1`);
        else if (what === 'dirtied') writeFileSync(`${issue.worktree}/loose.txt`, '');
        else issue.relabel('rejected');
      }),
    );
    await world.settle();
    expect([stale.length, (await world.repo.head(issue.branch)) === stale, notices(issue)]).toEqual([40, false, []]);
  },
);

test('SYNC-12 with no room for the debt, nothing is pushed or announced', async () => {
  const world = await worldWith();
  const issue = await inReview(world);
  const head = await world.repo.head(issue.branch);
  issue.editState({ padding: 'x'.repeat(63_600 - (issue.stateComment?.body.length ?? 0)) });
  await moveBase(world);
  await world.settle();
  expect([await world.repo.head(issue.branch), notices(issue), issue.labels, issue.park]).toEqual([
    head,
    [],
    ['in_review'],
    expect.stringMatching(/unrecorded_debt|state_full/),
  ]);
});

test.for<{ did: string; script: Script; park: string }>([
  { did: 'commits', script: async (call) => (await commit(call, 'fix: x'), report()), park: 'report_undeliverable' },
  { did: 'leaves loose work', script: async ({ sh }) => (await sh('touch loose'), report()), park: 'dirty_worktree' },
  {
    did: 'says VERIFIED',
    script: () => `REPORT: VERIFIED https://example.com/pull/2 sha256:${'a'.repeat(64)}`,
    park: 'report_undeliverable',
  },
  { did: 'says ACK', script: () => 'ACK: same as before', park: 'report_undeliverable' },
])('SYNC-11 a developer who $did in place of the report parks, and no review follows', async ({ script, park }) => {
  const world = await worldWith();
  const issue = await inReview(world);
  world.agents.script = inTurn('validating', script);
  await moveBase(world);
  await world.settle();
  expect([issue.park, issue.runs.length]).toEqual([park, 5]);
});

test('SYNC-3 a conflict is handed over stopped, with its paths, and a report in that run spares another', async () => {
  const world = await worldWith({
    script: inTurn('resolving_conflict', async (call) => (await resolveConflict(call), report('Resolved.'))),
  });
  const issue = await inReview(world);
  await moveBase(world, WORK);
  await world.settle();
  expect(issue.runs[4]?.prompt).toContain(`- \`${WORK}\``);
  expect([issue.runStages.slice(4), issue.state['conflict_round'], issue.pings.length]).toEqual([
    ['resolving_conflict', 'validating', 'documenting'],
    1,
    2,
  ]);
});

test('SYNC-3 RUN-6 a branch that is up to date returns unpushed, and the rounds run out before any charge', async () => {
  const world = await worldWith({ settings: { MAX_CONFLICT_ROUNDS: '1' } });
  const issue = await inReview(world);
  const pushes = () => writesOf(world).filter((write) => write.includes('receive-pack')).length;
  const before = pushes();
  issue.relabel('workflow:resolving_conflict');
  await world.settle();
  expect([issue.labels, issue.state['conflict_round'], pushes()]).toEqual([['in_review'], 1, before]);

  await moveBase(world, WORK);
  await world.settle();
  expect([issue.park, issue.state['agent_runs_used']]).toEqual(['conflict_cap', 6]);
  issue.reply('Once more.');
  await world.settle();
  expect(issue.pings).toHaveLength(3);
});

test('SYNC-3 a rebase that the developer leaves unfinished parks, and a reply finds it where it was', async () => {
  const world = await worldWith({ script: inTurn('resolving_conflict', () => 'Which side?') });
  const issue = await inReview(world);
  await moveBase(world, WORK);
  await world.settle();
  expect([issue.park, issue.posts.at(-1)]).toEqual(['rebase_in_progress', expect.stringContaining('Which side?')]);
  issue.reply('Both.');
  await world.settle();
  expect([await isOnBase(world, issue), issue.pings.length]).toEqual([true, 2]);
});

test.for(['a person pushes', 'the remote refuses'])(
  'SYNC-9 if %s during a resolution, it parks with both sides kept',
  async (what) => {
    const world = await worldWith({ settings: { POLL_INTERVAL: '600' } });
    const issue = await inReview(world);
    let remote = await world.repo.head(issue.branch);
    world.agents.script = inTurn('resolving_conflict', async () => {
      if (what === 'the remote refuses') refusePushes(world);
      else remote = await world.repo.commit(issue.branch, { files: { 'mine.txt': 'x' }, message: 'Mine' });
      return undefined;
    });
    await moveBase(world, WORK);
    await world.settle();
    expect([issue.park, await world.repo.head(issue.branch)]).toEqual([
      what === 'a person pushes' ? 'diverged_branch' : 'push_failed',
      remote,
    ]);
    expect(await world.git(issue.worktree, 'show', `HEAD:${WORK}`)).toMatch(/^theirs\nfeat/);
  },
);

test('SYNC-10 "Update branch" is taken in and reviewed, owes no report, and what was resolved in it survives a later rebase', async () => {
  const world = await worldWith({ settings: { SQUASH_ON_APPROVAL: 'off' } });
  const issue = await inReview(world);
  await moveBase(world, WORK);
  const mine = world.path('mine');
  await world.git(world.directory, 'clone', '-qb', issue.branch, world.repo.gitDirectory, mine);
  await world.git(mine, 'merge', 'origin/main').catch(() => writeFileSync(`${mine}/${WORK}`, 'my own resolution\n'));
  await world.git(mine, 'commit', '-qam', 'Update branch');
  await world.git(mine, 'push', '-q');
  await world.settle();
  expect(issue.runStages.slice(4)).toEqual(['validating', 'documenting']);

  await moveBase(world);
  await world.settle();
  expect([
    await world.git(world.repo.gitDirectory, 'show', `${issue.branch}:${WORK}`),
    await isOnBase(world, issue),
  ]).toEqual(['my own resolution', true]);
  expect(issue.runStages).not.toContain('resolving_conflict');
});

test.for([
  { mode: 'needed', given: 'a clean move', rebased: false },
  { mode: 'needed', given: 'a conflict', rebased: true },
  { mode: 'needed', given: 'branch protection', rebased: true },
  { mode: 'always', given: 'a person’s approval', rebased: false },
  { mode: 'always', given: 'a request for changes', rebased: false },
])('D19 under $mode with $given, the branch is rebased: $rebased', async ({ mode, given, rebased }) => {
  const world = await worldWith({ settings: { BASE_SYNC: mode } });
  const issue = await inReview(world);
  world.repo.settings.requiresUpToDate = given === 'branch protection';
  if (given.endsWith('approval')) world.repo.review(OPERATOR, issue.pull.number, { event: 'APPROVE' });
  if (given.endsWith('changes')) {
    world.agents.script = inTurn('fixing', () => 'ACK: nothing to change');
    world.repo.review(OPERATOR, issue.pull.number, { event: 'REQUEST_CHANGES', body: 'Not yet.' });
    await world.settle();
  }
  const runs = issue.runs.length;
  await moveBase(world, given === 'a conflict' ? WORK : undefined);
  await world.settle();
  expect([await isOnBase(world, issue), issue.runs.length > runs]).toEqual([rebased, rebased]);
});

test.for([
  { mode: 'always', runs: 175 },
  { mode: 'needed', runs: 40 },
])(
  'D19 ten pull requests merged one after another under $mode all end done, in $runs runs',
  { timeout: 900_000 },
  async ({ mode, runs }) => {
    const world = await worldWith({ settings: { BASE_SYNC: mode, MAX_PARALLEL_ISSUES_PER_REPO: '3' } });
    const issues = Array.from({ length: 10 }, () => world.file());
    await world.settle();
    for (const issue of issues) {
      await issue.merge();
      await world.settle();
    }
    expect(issues.map(({ labels }) => labels.join())).toEqual(issues.map(() => 'done'));
    expect([world.events().filter(({ event }) => event === 'park_awaiting_human'), world.agents.runs.length]).toEqual([
      [],
      runs,
    ]);
    expect(issues[0]?.runStages).toEqual(STRAIGHT_THROUGH);
  },
);

test('SYNC-3 a rebase that the developer gave up is not pushed, and their question is asked', async () => {
  const giveUp: Script = async ({ sh }) => (
    await sh('git rebase --abort && git commit -q --allow-empty -m Note'),
    'Which side should win?'
  );
  const world = await worldWith({ script: inTurn('resolving_conflict', giveUp) });
  const issue = await inReview(world);
  const head = await world.repo.head(issue.branch);
  await moveBase(world, WORK);
  await world.settle();
  expect([issue.park, await world.repo.head(issue.branch), issue.posts.at(-1)]).toEqual([
    'agent_question',
    head,
    expect.stringContaining('Which side should win?'),
  ]);
});

test('a commit that was taken out of the base is not brought back unless a person says so', async () => {
  const world = await worldWith();
  const removed = await moveBase(world, 'secret.txt');
  const issue = await inReview(world);
  const head = await world.repo.head(issue.branch);
  await world.git(world.repo.gitDirectory, 'update-ref', 'refs/heads/main', `${removed}^`);
  await moveBase(world);
  await world.settle();
  expect([issue.park, await world.repo.head(issue.branch)]).toEqual(['base_rewritten', head]);
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([await isOnBase(world, issue), issue.pings.length]).toEqual([true, 2]);
});

test('a pull request whose base is not the configured one is neither rebased nor reviewed', async () => {
  const world = await worldWith();
  const issue = await inReview(world);
  const head = await world.repo.head(issue.branch);
  await world.repo.commit('release', { files: { 'release.txt': 'x' }, message: 'Release' });
  await world.git(world.clone, 'fetch', '-q', world.repo.gitDirectory, 'release:refs/remotes/origin/release');
  await world.settle({ BASE_BRANCH: 'release' });
  expect([issue.park, await world.repo.head(issue.branch), issue.runs.length]).toEqual([
    'pull_request_retargeted',
    head,
    4,
  ]);
  await world.settle();
  expect(issue.park).toBeUndefined();
});
