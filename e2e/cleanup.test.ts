import { existsSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { BOT, OPERATOR, type IssueView, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { deliveryWorld, pushTo, settledIssue } from './delivering.ts';
import { atWrite, forever, worldWith, writesOf } from './setup.ts';

const NOW = { TERMINAL_ARTIFACT_CLEANUP_QUIET_SECONDS: '0' };

/** An issue that ended with its pull request merged, and whose worktree and branches nobody has removed. */
async function leftOver(world: World): Promise<IssueView> {
  const issue = world.file({ labels: ['done'] });
  issue.editState({ rev: 1, branch: issue.branch });
  await world.repo.commit(issue.branch, { files: { [`work-${issue.number}`]: 'x' }, message: 'feat: x' });
  await world.repo.createPull(BOT, { title: 'x', body: `Resolves #${issue.number}`, head: issue.branch, base: 'main' });
  await world.git(world.clone, 'fetch', '-q', world.repo.gitDirectory, `${issue.branch}:${issue.branch}`);
  await world.git(world.clone, 'worktree', 'add', '-q', issue.worktree, issue.branch);
  await world.repo.merge(OPERATOR, issue.pull.number, 'squash');
  return issue;
}

async function remains(world: World, issue: IssueView) {
  const local = await world.git(world.clone, 'branch', '--list', issue.branch);
  return [existsSync(issue.worktree), local !== '', (await world.repo.head(issue.branch)) !== undefined];
}

test('GC-3 GC-4 GC-5 GC-6 OBS-4 only what is ended, accounted for and untouched is removed, and no issue is written to', async () => {
  const world = await worldWith({ files: { '.gitignore': '*.log\n' }, settings: NOW });
  const cases: [string, (issue: IssueView) => unknown][] = [
    ['accounted_for', () => {}],
    [
      'accounted_for',
      async (issue) => (
        await world.git(world.clone, 'worktree', 'remove', issue.worktree),
        world.git(world.clone, 'branch', '-D', issue.branch)
      ),
    ],
    ['not_ended', (issue) => issue.edit({ state: 'open' })],
    ['not_ended', (issue) => issue.label('rejected')],
    ['state_unreadable', (issue) => issue.editState({ pr_number: 'two' })],
    [
      'open_pull_request',
      async ({ branch }) => {
        await world.repo.commit(branch, { files: { more: 'x' }, message: 'More' });
        await world.repo.createPull(OPERATOR, { title: 'More', head: branch, base: 'main' });
      },
    ],
    ['unaccounted_commits', (issue) => world.git(issue.worktree, 'commit', '--allow-empty', '-qm', 'Unpushed')],
    ['unaccounted_commits', (issue) => world.repo.commit(issue.branch, { files: { later: 'x' }, message: 'Later' })],
    ['loose_files', (issue) => writeFileSync(`${issue.worktree}/notes.txt`, '')],
    ['ignored_files', (issue) => writeFileSync(`${issue.worktree}/mine.log`, '')],
    [
      'symlink',
      ({ worktree }) => (renameSync(worktree, `${worktree}-real`), symlinkSync(`${worktree}-real`, worktree)),
    ],
    ['checked_out', (issue) => world.git(world.clone, 'worktree', 'move', issue.worktree, world.path('mine'))],
    ['unclear_ownership', (issue) => world.git(issue.worktree, 'checkout', '-qb', 'mine')],
    [
      'unreadable',
      (issue) =>
        (world.forge.intercept = ({ path }) =>
          path.endsWith(`/issues/${issue.number}`) ? { status: 502 } : undefined),
    ],
  ];
  const issues = [];
  const before = [];
  for (const [, prepare] of cases) {
    const issue = await leftOver(world);
    await prepare(issue);
    issues.push(issue);
    before.push(await remains(world, issue));
  }

  const dry = await world.start(['cleanup', '--dry-run']).exited;
  expect([dry.code, dry.stdout.match(/would be removed/g)?.length, writesOf(world), world.events()]).toEqual([
    0,
    2,
    [],
    [],
  ]);

  const { code, stdout } = await world.start(['cleanup']).exited;
  expect([code, stdout.split('\n')[0]]).toEqual([0, 'acme/app#1: removed']);
  expect(await Promise.all(issues.map((issue) => remains(world, issue)))).toEqual(
    before.map((was, index) => (index < 2 ? [false, false, false] : was)),
  );
  expect(world.forge.requests.filter(({ write, kind }) => write && kind === 'api')).toEqual([]);
  expect(world.events('analytics.jsonl')).toEqual(
    cases.map(([reason], index) => ({
      event: 'terminal_artifact_cleanup',
      repo: 'acme/app',
      issue: issues[index]?.number,
      outcome: index < 2 ? 'cleaned' : 'retained',
      branch: issues[index]?.branch,
      reason,
      ts: expect.any(String),
    })),
  );
});

test('GC-5 a checkout that was touched lately is kept', async () => {
  const world = await worldWith();
  const issue = await leftOver(world);
  const { stdout } = await world.start(['--cleanup-terminal-artifacts']).exited;
  expect([stdout, await remains(world, issue)]).toEqual(['acme/app#1: kept (recently_active)\n', [true, true, true]]);
  expect((await world.start(['--cleanup-terminal-artifacts', '--once']).exited).code).toBe(2);
});

test('GC-6 a remote branch that moves after its proof is not deleted, nor is the local one', async () => {
  const world = await worldWith({ settings: NOW });
  const issue = await leftOver(world);
  world.forge.intercept = async ({ write }) =>
    void (write && (await world.repo.commit(issue.branch, { files: { late: 'x' }, message: 'Late' })));
  expect((await world.start(['cleanup']).exited).code).toBe(1);
  expect(await remains(world, issue)).toEqual([false, true, true]);
});

test('GC-1 GC-2 a daemon cleans up on its interval, but not while an agent runs, and the command gives way to it', async () => {
  const world = await worldWith({
    script: forever,
    settings: { ...NOW, TERMINAL_ARTIFACT_CLEANUP_INTERVAL_SECONDS: '2' },
  });
  const busy = world.file();
  const daemon = world.start();
  await world.until(() => busy.runs.length > 0);
  const issue = await leftOver(world);
  await world.until(() => daemon.stderr.includes('Cleanup is put off: work is under way'));
  expect(await world.start(['cleanup']).exited).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('a daemon is running'),
  });
  expect(existsSync(issue.worktree)).toBe(true);

  world.agents.script = undefined;
  process.kill(busy.runs[0]?.pid ?? Number.NaN);
  await world.until(async () => !(await remains(world, issue)).includes(true));
});

test('GC-2 a daemon that starts during a cleanup waits for it, and a signal stops the cleanup between issues', async () => {
  const world = await worldWith({ settings: NOW });
  const [first, second] = [await leftOver(world), await leftOver(world)];
  let release: (() => void) | undefined;
  world.forge.intercept = ({ write }) =>
    write && !release ? new Promise((resolve) => (release = () => resolve(undefined))) : undefined;
  const cleanup = world.start(['cleanup']);
  await world.until(() => release);
  const daemon = world.start();
  // A second process gets as far as the lock while the first one, started before it, has done so too.
  await world.start(['cleanup']).exited;
  expect(daemon.stderr).not.toContain('Serving');

  void cleanup.stop();
  await world.until(() => cleanup.stderr.includes('draining'));
  release?.();
  expect((await cleanup.exited).code).toBe(143);
  await world.until(() => daemon.stderr.includes('Serving'));
  expect([existsSync(first.worktree), existsSync(second.worktree)]).toEqual([false, true]);
});

test('GC-2 after ten minutes a cleanup begins on no further issue, and the next one goes on', async () => {
  const world = await worldWith({ settings: NOW });
  const [first, second] = [await leftOver(world), await leftOver(world)];
  const [late, clock] = [world.path('ten-minutes-later'), world.path('clock.mjs')];
  writeFileSync(
    clock,
    `import { existsSync, rmSync } from 'node:fs';
    const timeout = AbortSignal.timeout;
    AbortSignal.timeout = (ms) => {
      if (ms !== 600_000) return timeout(ms);
      const timer = new AbortController();
      setInterval(() => existsSync('${late}') && (timer.abort(), rmSync('${late}')), 10).unref();
      return timer.signal;
    };`,
  );
  atWrite(world, /./, () => {
    writeFileSync(late, '');
    return world.until(() => !existsSync(late));
  });
  await world.start(['cleanup'], { NODE_OPTIONS: `--import=${clock}` }).exited;
  expect([existsSync(first.worktree), existsSync(second.worktree)]).toEqual([false, true]);
  await world.start(['cleanup']).exited;
  expect(existsSync(second.worktree)).toBe(false);
});

test.for(['from', 'onto'])(
  'GC-3 D9 an ending keeps a branch that a person has opened a pull request %s',
  async (way) => {
    const world = await deliveryWorld({ settings: NOW });
    const issue = await settledIssue(world);
    world.repo.editIssue(OPERATOR, issue.pull.number, { state: 'closed' });
    await pushTo(world, 'mine');
    const ends = way === 'from' ? { head: issue.branch, base: 'main' } : { head: 'mine', base: issue.branch };
    const { number } = await world.repo.createPull(OPERATOR, { title: 'Mine', ...ends });
    await world.settle();
    const { stdout } = await world.start(['cleanup']).exited;
    expect([issue.labels, world.repo.pull(number).state, stdout]).toEqual([
      ['rejected'],
      'open',
      'acme/app#1: kept (open_pull_request)\n',
    ]);
  },
);

test('GC-6 a file that appears during the teardown keeps the worktree', async () => {
  const world = await worldWith({ settings: { ...NOW, WORKTREE_TEARDOWN_COMMANDS: 'touch notes.txt' } });
  const issue = await leftOver(world);
  await world.start(['cleanup']).exited;
  expect([existsSync(`${issue.worktree}/notes.txt`), await remains(world, issue)]).toEqual([true, [true, true, true]]);
});

test.for([true, false])('GC-6 a submodule with a commit of its own (%s) keeps the worktree', async (hasOwn) => {
  const world = await worldWith({ settings: NOW });
  const issue = world.file({ labels: ['done'] });
  issue.editState({ rev: 1, branch: issue.branch });
  issue.edit({ state: 'closed' });
  await world.git(world.clone, 'worktree', 'add', '-q', '-b', issue.branch, issue.worktree);
  await world.git(
    issue.worktree,
    '-c',
    'protocol.file.allow=always',
    'submodule',
    'add',
    world.repo.gitDirectory,
    'sub',
  );
  if (hasOwn) await world.git(`${issue.worktree}/sub`, 'commit', '--allow-empty', '-qm', 'Only here');
  await world.git(issue.worktree, 'commit', '-qam', 'Add a submodule');
  await world.git(world.repo.gitDirectory, 'fetch', '-q', world.clone, `${issue.branch}:main`);
  await world.repo.commit('main', { files: { later: 'x' }, message: 'Later' });
  const { stdout } = await world.start(['cleanup']).exited;
  expect([existsSync(issue.worktree), stdout]).toEqual([
    hasOwn,
    expect.stringContaining(hasOwn ? 'unaccounted_commits' : 'removed'),
  ]);
});
