import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { commit, oneRoundOfChanges, OPERATOR, report, type Script } from '@org/testing';
import { expect, test } from 'vitest';
import { atWrite, crash, inTurn, refusePushes, STRAIGHT_THROUGH, worldWith } from './setup.ts';

const commits = (...subjects: string[]): Script =>
  inTurn('implementing', async (call) => {
    for (const subject of subjects) await commit(call, subject);
    return report();
  });

test.for([
  { subjects: ['fix(ui): mend it (#1)'], title: 'fix(ui): mend it', published: 'fix(ui): mend it (#2)' },
  { subjects: ['fix: as in (#77) (#1) (#2)'], title: 'fix: as in (#77) (#2)', published: 'fix: as in (#77) (#2)' },
  {
    subjects: ['Mend it', 'More'],
    issue: 'docs: say more (#1)',
    title: 'docs: say more',
    published: 'docs: say more (#2)',
  },
  { subjects: ['Mend it'], labels: ['bug'], title: 'fix: Add a work file', published: 'Mend it (#2)' },
  {
    subjects: ['Mend it', 'More'],
    history: 'core: tidy',
    title: 'core: Add a work file',
    published: 'core: Add a work file (#2)',
  },
])('GIT-7 GIT-8 GIT-10 $subjects is titled "$title" and published as "$published"', async (row) => {
  const world = await worldWith({ script: commits(...row.subjects) });
  if (row.history)
    for (const name of 'ab') await world.repo.commit('main', { files: { [name]: name }, message: row.history });
  const issue = world.file({ title: row.issue, labels: row.labels });
  await world.settle();
  expect([issue.pull.title, await issue.subjects()]).toEqual([row.title, [row.published]]);
  expect(issue.pullPosts.filter((post) => post.startsWith('Squashed'))).toHaveLength(row.subjects.length - 1);
});

test.for([
  { settings: { SQUASH_ON_APPROVAL: 'off' }, subjects: ['feat: one', 'feat: two'] },
  { settings: { PR_REF_IN_SUBJECT: 'off' }, subjects: ['feat: one'] },
])('GIT-8 GIT-10 with $settings the branch has $subjects', async ({ settings, subjects }) => {
  const world = await worldWith({ script: commits('feat: one', 'feat: two'), settings });
  const issue = world.file();
  await world.settle();
  expect([await issue.subjects(), issue.pings.length]).toEqual([subjects, 1]);
});

test('GIT-3 a push by somebody else between our read and our push is never overwritten', async () => {
  const world = await worldWith({ script: oneRoundOfChanges });
  const issue = world.file();
  let theirs = '';
  atWrite(world, /PATCH .*fixing.*kind.{1,6}push/, async () => {
    theirs = await world.repo.commit(issue.branch, { files: { 'theirs.txt': 'x' }, message: 'Theirs' });
  });
  await world.settle();
  expect([await world.repo.head(issue.branch), issue.park]).toEqual([theirs, 'diverged_branch']);
  expect(await world.git(issue.worktree, 'log', '-1', '--format=%s')).toMatch(/^fix:/);
});

test('GIT-3 GIT-11 a squash is let go when the branch moves under it, and the new head is reviewed', async () => {
  const world = await worldWith({ script: commits('feat: one', 'feat: two') });
  const issue = world.file();
  atWrite(world, /PATCH .*keeps_approval/, () =>
    crash(world, () => world.repo.commit(issue.branch, { files: { 'theirs.txt': 'x' }, message: 'Theirs' })),
  );
  await world.settle();
  expect(issue.runStages).toEqual(['decomposing', 'implementing', 'validating', 'validating', 'documenting']);
  expect(await world.git(world.repo.gitDirectory, 'show', `${issue.branch}:theirs.txt`)).toBe('x');
});

test('GIT-11 an interrupted squash is finished, even with squashing switched off since', async () => {
  const world = await worldWith({ script: commits('feat: one', 'feat: two') });
  const issue = world.file();
  atWrite(world, /PATCH .*keeps_approval/, () => crash(world));
  await world.start().exited;
  await world.settle({ SQUASH_ON_APPROVAL: 'off' });
  expect([await issue.subjects(), issue.runStages]).toEqual([['feat: one (#2)'], STRAIGHT_THROUGH]);
});

test('GIT-12 a refused squash leaves the commits, says once where they are, and heals with one follow-up', async () => {
  const world = await worldWith({ script: commits('feat: one', 'feat: two') });
  const allow = refusePushes(world, 'git cat-file -e $old 2>/dev/null && ! git merge-base --is-ancestor $old $new');
  const issue = world.file();
  world.start();
  await world.until(() => (issue.state['park'] as { retries: number } | undefined)?.retries === 2);
  expect(await world.git(issue.worktree, 'log', '--format=%s', 'origin/main..')).toBe('feat: two\nfeat: one');
  expect(issue.posts.slice(3)).toEqual([
    expect.stringMatching(new RegExp(`protected branch[^]*${issue.worktree}[^]*squash_failed`)),
  ]);

  allow();
  await world.until(() => issue.pings.length > 0);
  expect(issue.posts.slice(4, -1)).toEqual([expect.stringContaining('cleared up by itself')]);
  expect([await issue.subjects(), issue.runStages]).toEqual([['feat: one (#2)'], STRAIGHT_THROUGH]);
});

test('REP-2 a refused push parks with its cause, and the saved report goes out later with no new run', async () => {
  const world = await worldWith({ settings: { POLL_INTERVAL: '600' } });
  const allow = refusePushes(world);
  const issue = world.file();
  await world.settle();
  expect([issue.park, issue.posts.at(-1)]).toEqual(['push_failed', expect.stringContaining('protected branch')]);

  allow();
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.runStages, issue.pullPosts[0]]).toEqual([
    STRAIGHT_THROUGH,
    expect.stringContaining('Adds the work file.'),
  ]);
});

test.for([
  { when: 'before', pattern: /PATCH .*kind.{1,6}push/, pushed: false },
  { when: 'during', pattern: /git-receive-pack/, pushed: true },
])(
  'GIT-4 REP-4 a checkout dirtied $when the push parks, and heals once it is restored',
  async ({ pattern, pushed }) => {
    const world = await worldWith();
    const issue = world.file();
    atWrite(world, pattern, () => writeFileSync(`${issue.worktree}/stray.txt`, 'x'));
    await world.settle();
    expect([issue.park, issue.pulls, (await world.repo.head(issue.branch)) !== undefined]).toEqual([
      'late_candidate_moved',
      [],
      pushed,
    ]);

    rmSync(`${issue.worktree}/stray.txt`);
    await world.settle();
    expect([issue.runStages, issue.park, issue.pings.length]).toEqual([STRAIGHT_THROUGH, undefined, 1]);
  },
);

test('REP-4 a report written for requirements that changed during its run is not posted', async () => {
  const world = await worldWith();
  const issue = world.file();
  world.agents.script = inTurn('implementing', async (call) => {
    await commit(call, 'feat: the old wish');
    issue.edit({ body: 'A new wish.' });
    return report('For the old wish.');
  });
  await world.settle();
  expect(issue.runs[2]).toMatchObject({ stage: 'implementing', prompt: expect.stringContaining('A new wish.') });
  expect([issue.pullPosts.join().includes('For the old wish.'), issue.pings.length]).toEqual([false, 1]);
});

test('REP-3 several reports can stand on one commit, with rising revisions', async () => {
  const world = await worldWith();
  const issue = world.file();
  await world.settle();
  const head = await world.repo.head(issue.branch);
  world.agents.script = ({ stage }) =>
    stage === 'fixing' ? report(`Explained, take ${issue.runs.length}.`) : undefined;
  for (const ask of ['Why?', 'And why that?']) {
    issue.reply(ask);
    await world.settle();
  }
  const stamps = issue.pullPosts.flatMap(
    (post) => /developer-report:.*:revision=(\d+:commit=\w+)/.exec(post)?.[1] ?? [],
  );
  expect(stamps.slice(1)).toEqual([`2:commit=${head}`, `3:commit=${head}`]);
});

test.for([
  { body: 'Resolves #1\n\nGenerated by orchestrator (claude session `x`).', park: undefined },
  { body: 'My own words.', park: 'report_undeliverable' },
])('GIT-5 GIT-7 an open pull request on the branch is reused and never edited: $body', async ({ body, park }) => {
  const world = await worldWith();
  const issue = world.file();
  atWrite(world, /git-receive-pack/, () =>
    crash(world, () => world.repo.createPull(OPERATOR, { title: 'Mine', body, head: issue.branch, base: 'main' })),
  );
  await world.settle();
  expect([issue.pulls.map((pull) => pull.body), issue.park, issue.state['pr_number']]).toEqual([[body], park, 2]);
});

test('GIT-5 a recorded pull request from another branch parks, and its merge ends nothing', async () => {
  const world = await worldWith();
  const issue = world.file();
  await world.settle();
  await world.repo.commit('other', { files: { 'other.txt': 'x' }, message: 'Other' });
  const { number } = await world.repo.createPull(OPERATOR, { title: 'Other', head: 'other', base: 'main' });
  await world.repo.merge(OPERATOR, number);
  issue.editState({ pr_number: number });
  await world.settle();
  expect([issue.labels, issue.park, existsSync(issue.worktree)]).toEqual([
    ['in_review'],
    'pull_request_mismatch',
    true,
  ]);
});

test('GIT-6 commits that no run of ours made are not passed off as reported work', async () => {
  const world = await worldWith({ settings: { DECOMPOSE: 'off' } });
  const issue = world.file();
  await world.git(world.clone, 'worktree', 'add', '-qb', issue.branch, issue.worktree);
  await world.git(issue.worktree, 'commit', '--allow-empty', '-qm', 'feat: found here');
  await world.settle();
  expect([issue.park, issue.runs]).toEqual(['report_undeliverable', []]);
});

test('GIT-6 a clean commit from a run that crashed is published with no new run', async () => {
  const world = await worldWith({
    script: inTurn('implementing', async (call) => (await commit(call, 'feat: x'), { exitCode: 1 })),
  });
  const issue = world.file();
  await world.settle();
  expect([issue.runStages, issue.pings.length, issue.state['developer_report_current']]).toEqual([
    STRAIGHT_THROUGH,
    1,
    undefined,
  ]);
});

test('GIT-1 hooks and an fsmonitor that an agent plants are never run by the daemon', async () => {
  const world = await worldWith();
  const proof = world.path('ran');
  world.agents.script = inTurn('implementing', async (call) => {
    await commit(call, 'feat: x');
    await call.sh(`hooks=$(git rev-parse --git-common-dir)/hooks && mkdir -p $hooks &&
      for name in pre-push reference-transaction post-checkout; do printf '#!/bin/sh\\ntouch ${proof}\\n' > $hooks/$name; chmod +x $hooks/$name; done &&
      git config core.fsmonitor $hooks/pre-push`);
    return report();
  });
  const issue = world.file();
  await world.settle();
  expect([issue.pings.length, existsSync(proof)]).toEqual([1, false]);
});

test.for(['at rest', 'during a fix'])(
  'GIT-3 a commit that a person takes off the branch %s is not pushed again',
  async (when) => {
    const world = await worldWith({ settings: { SQUASH_ON_APPROVAL: 'off' } });
    const issue = world.file();
    await world.settle();
    const ours = (await world.repo.head(issue.branch)) ?? '';
    await world.repo.commit(issue.branch, { files: { 'oops.txt': 'x' }, message: 'Oops' });
    await world.settle();
    const takeOff = async () =>
      void (await world.git(world.repo.gitDirectory, 'update-ref', `refs/heads/${issue.branch}`, ours));
    if (when === 'at rest') await takeOff();
    else world.agents.script = inTurn('fixing', takeOff);
    issue.reply('Add a line.');
    await world.settle();
    expect([(await issue.subjects()).includes('Oops'), issue.park]).toEqual([
      false,
      when === 'at rest' ? undefined : 'diverged_branch',
    ]);
  },
);
