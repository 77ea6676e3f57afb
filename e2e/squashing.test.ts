import { expect, test } from 'vitest';
import { commits, deliveryWorld, FORCED, pushTo, settledIssue, TO_THE_PING } from './delivering.ts';
import { atWrite, crash, refusePushes } from './setup.ts';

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
  const world = await deliveryWorld({ script: commits(...row.subjects) });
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
  const world = await deliveryWorld({ script: commits('feat: one', 'feat: two'), settings });
  const issue = await settledIssue(world);
  expect([await issue.subjects(), issue.pings.length]).toEqual([subjects, 1]);
});

test('GIT-3 GIT-11 a squash is let go when the branch moves under it, and the new head is reviewed', async () => {
  const world = await deliveryWorld({ script: commits('feat: one', 'feat: two') });
  const issue = world.file();
  atWrite(world, /PATCH .*keeps_approval/, () => crash(world, () => pushTo(world, issue.branch)));
  await world.settle();
  expect(issue.runStages).toEqual(['implementing', 'validating', 'validating', 'documenting']);
  expect(await world.git(world.repo.gitDirectory, 'show', `${issue.branch}:theirs.txt`)).toBe('theirs');
});

test('GIT-11 an interrupted squash is finished, even with squashing switched off since', async () => {
  const world = await deliveryWorld({ script: commits('feat: one', 'feat: two') });
  const issue = world.file();
  atWrite(world, /PATCH .*keeps_approval/, () => crash(world));
  await world.start().exited;
  await world.settle({ SQUASH_ON_APPROVAL: 'off' });
  expect([await issue.subjects(), issue.runStages]).toEqual([['feat: one (#2)'], TO_THE_PING]);
});

test('GIT-12 a refused squash leaves the commits, says once where they are, and heals with one follow-up', async () => {
  const world = await deliveryWorld({ script: commits('feat: one', 'feat: two') });
  const allow = refusePushes(world, FORCED);
  const issue = world.file();
  world.start();
  await world.until(() => (issue.state['park'] as { retries: number } | undefined)?.retries === 2);
  expect(await world.git(issue.worktree, 'log', '--format=%s', 'origin/main..')).toBe('feat: two\nfeat: one');
  expect(issue.posts.slice(2)).toEqual([
    expect.stringMatching(new RegExp(`protected branch[^]*${issue.worktree}[^]*squash_failed`)),
  ]);

  allow();
  await world.until(() => issue.pings.length > 0);
  expect(issue.posts.slice(3, -1)).toEqual([expect.stringContaining('cleared up by itself')]);
  expect([await issue.subjects(), issue.runStages]).toEqual([['feat: one (#2)'], TO_THE_PING]);
});
