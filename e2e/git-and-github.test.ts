import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { commit, oneRoundOfChanges, report, type Daemon, type IssueView, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { pollsOf, actAsApp, atWrite, inTurn, STRAIGHT_THROUGH, worldWith } from './setup.ts';

const complaintsOf = ({ stderr }: Pick<Daemon, 'stderr'>) => stderr.match(/ (WARN|ERROR) .*/g) ?? [];
const outcomeOf = (issue: IssueView) => [issue.runStages, issue.park, issue.pings.length];
const READY = [STRAIGHT_THROUGH, undefined, 1];

/** Has something happen while the developer is at work. */
function duringTheRun(world: World, act: () => unknown) {
  world.agents.script = inTurn('implementing', async (call) => {
    await commit(call, 'feat: x');
    await act();
    return report();
  });
}

/** Lets a running daemon poll often enough for anything that it would repeat to show. */
async function morePolls(world: World) {
  const enough = pollsOf(world) + 25;
  await world.until(() => pollsOf(world) >= enough);
}

test('worktrees made at once all succeed while config.lock is held, with no stray branch', async () => {
  const world = await worldWith({ settings: { MAX_PARALLEL_ISSUES_PER_REPO: '3' } });
  writeFileSync(join(world.clone, '.git/config.lock'), '');
  const issues = [world.file(), world.file(), world.file()];
  expect(complaintsOf(await world.settle())).toEqual([]);
  expect(issues.map(outcomeOf)).toEqual([READY, READY, READY]);
  const branches = await world.git(world.clone, 'branch', '--format=%(refname:short)');
  expect(branches.split('\n')).toEqual(['main', ...issues.map(({ branch }) => branch)]);
});

test.for([
  { edited: false, kept: false },
  { edited: true, kept: true },
])('a finished worktree with a submodule is removed only if it is clean: %j', async ({ edited, kept }) => {
  const world = await worldWith();
  const { gitDirectory } = await world.forge.addRepository('acme/lib');
  world.agents.script = inTurn('implementing', async (call) => {
    await call.sh(`git -c protocol.file.allow=always submodule --quiet add ${gitDirectory} lib`);
    await commit(call, 'feat: add the library');
    return report();
  });
  const issue = world.file();
  await world.settle();
  expect([outcomeOf(issue), existsSync(join(issue.worktree, 'lib/README.md'))]).toEqual([READY, true]);
  if (edited) writeFileSync(join(issue.worktree, 'lib/README.md'), 'Not pushed anywhere');
  await issue.merge();
  await world.settle();
  const listed = (await world.git(world.clone, 'worktree', 'list')).includes(issue.worktree);
  expect([issue.labels, existsSync(issue.worktree), listed]).toEqual([['done'], kept, kept]);
});

test('a worktree that was deleted by hand is rebuilt from its branch', async () => {
  const world = await worldWith();
  const issue = world.file();
  await world.settle();
  rmSync(issue.worktree, { recursive: true });
  issue.reply('Add a second line.');
  expect(complaintsOf(await world.settle())).toEqual([]);
  const file = await world.git(world.repo.gitDirectory, 'show', `${issue.branch}:work/issue-1.txt`);
  expect([file.split('\n').length, issue.park, issue.pings.length]).toEqual([2, undefined, 2]);
});

test('a shallow clone of master, with an SSH remote and spaces in its path, goes all the way', async () => {
  const world = await worldWith({ defaultBranch: 'master', script: oneRoundOfChanges });
  const moveBase = (name: string) => world.repo.commit('master', { files: { [name]: name }, message: `Add ${name}` });
  await moveBase('before');
  const clone = world.path('my projects/the app');
  await world.git(world.directory, 'clone', '--quiet', '--depth=1', pathToFileURL(world.repo.gitDirectory).href, clone);
  await world.git(clone, 'remote', 'set-url', 'origin', 'ssh://git@127.0.0.1/acme/app.git');
  await moveBase('after');
  world.settings['TARGET_REPO_ROOT'] = clone;
  const issue = world.file();
  expect(complaintsOf(await world.settle())).toEqual([]);
  expect([issue.pull.base, issue.pings.length]).toEqual(['master', 1]);

  const worktree = world.path('my projects/wt-orchestrator/acme__app/issue-1');
  expect(existsSync(worktree)).toBe(true);
  await issue.merge();
  await world.settle();
  expect([issue.labels, existsSync(worktree)]).toEqual([['done'], false]);
});

test.for([
  { at: 'its first request', refuses: (query: string) => query.includes('git-receive-pack') },
  { at: 'the upload', refuses: (_: string, write: boolean) => write },
])('a push that gets a 403 at $at parks once with the cause, and keeps its commits', async ({ refuses }) => {
  const world = await worldWith({ settings: { POLL_INTERVAL: '600' } });
  world.forge.intercept = ({ kind, query, write }) =>
    kind === 'git' && refuses(query, write) ? { status: 403, message: 'Write access is not granted.' } : undefined;
  const issue = world.file();
  await world.settle();
  expect([issue.park, issue.posts.filter((post) => post.includes('error: 403')).length]).toEqual(['push_failed', 1]);

  world.forge.intercept = undefined;
  issue.reply('/orchestrator continue');
  await world.settle();
  expect(outcomeOf(issue)).toEqual(READY);
});

test.for(['a run', 'the push'])('an App token that expires during %s is replaced, and nobody notices', async (when) => {
  const world = await worldWith();
  const app = actAsApp(world);
  if (when === 'a run') duringTheRun(world, () => app.expireTokens());
  else {
    world.forge.intercept = ({ query }) => {
      if (query.includes('git-receive-pack') && app.tokens.length === 1) app.expireTokens();
      return undefined;
    };
  }
  const issue = world.file();
  expect(complaintsOf(await world.settle())).toEqual([]);
  expect([outcomeOf(issue), app.tokens.length]).toEqual([READY, 2]);
});

test.for([
  { status: 403, headers: (reset: number) => ({ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(reset) }) },
  { status: 429, headers: () => ({ 'retry-after': '2' }) },
])('a $status rate limit is one pause for two repositories, with no park and no lost step', async (limit) => {
  const world = await worldWith();
  const lib = await world.addRepository('acme/lib');
  world.settings['REPOS'] = `acme/app|${world.clone}|main; acme/lib|${world.cloneOf('acme/lib')}|main`;
  const issues = [world.file(), world.file({ repo: lib })];
  atWrite(world, /POST \S+\/pulls /, () => ({
    status: limit.status,
    headers: limit.headers(Math.ceil(Date.now() / 1000) + 2),
  }));
  const daemon = world.start();
  await world.until(() => issues.every(({ pings }) => pings.length > 0));
  expect(complaintsOf(daemon)).toEqual([expect.stringContaining('rate limit is reached')]);
  expect([issues.map(outcomeOf), issues.map(({ pulls }) => pulls.length)]).toEqual([
    [READY, READY],
    [1, 1],
  ]);
  expect(world.events().filter(({ event }) => event === 'park_awaiting_human')).toEqual([]);
});

test('a long rate limit that meets both repositories is announced once, and nothing more is sent', async () => {
  const world = await worldWith();
  await world.addRepository('acme/lib');
  const REPOS = `acme/app|${world.clone}|main; acme/lib|${world.cloneOf('acme/lib')}|main`;
  world.forge.conditions.rateLimit = { limit: 1, windowMs: 3_600_000 };
  const daemon = world.start(['serve'], { REPOS });
  await world.until(() => complaintsOf(daemon).length > 0);
  expect(complaintsOf(await daemon.stop())).toEqual([expect.stringContaining('rate limit is reached')]);
  expect(world.forge.requests.filter(({ status }) => status === 403).length).toBeLessThanOrEqual(2);
});

test.for(['acme/renamed', 'other/app'])(
  'a repository that becomes %s is followed, also after a restart',
  async (name) => {
    const world = await worldWith();
    duringTheRun(world, () => world.forge.renameRepository('acme/app', name));
    const issue = world.file();
    const daemon = world.start();
    await world.until(() => issue.pings.length > 0);
    await daemon.stop();
    expect([outcomeOf(issue), complaintsOf(daemon)]).toEqual([READY, []]);
    expect(daemon.stderr.match(/now called \S+/g)).toEqual([`now called ${name},`]);

    await issue.merge();
    await world.settle();
    expect([issue.labels, existsSync(issue.worktree)]).toEqual([['done'], false]);
  },
);

test('git follows a rename that falls just before a push', async () => {
  const world = await worldWith();
  world.forge.intercept = ({ query }) => {
    if (!query.includes('git-receive-pack')) return undefined;
    world.forge.intercept = undefined;
    return void world.forge.renameRepository('acme/app', 'acme/renamed');
  };
  const issue = world.file();
  expect([complaintsOf(await world.settle()), outcomeOf(issue)]).toEqual([[], READY]);
});

test.for([
  { fate: 'deleted', when: 'during a run' },
  { fate: 'transferred', when: 'during a run' },
  { fate: 'deleted', when: 'in review' },
  { fate: 'transferred', when: 'in review' },
])('an issue $fate $when is let go with one line', async ({ fate, when }) => {
  const world = await worldWith();
  const other = await world.forge.addRepository('acme/other');
  const issue = world.file();
  const remove = () => (fate === 'deleted' ? world.repo.deleteIssue(1) : world.repo.transferIssue(1, other));
  if (when === 'during a run') duringTheRun(world, remove);
  const daemon = world.start();
  if (when === 'in review') {
    await world.until(() => issue.pings.length > 0);
    remove();
  }
  await world.until(() => daemon.stderr.includes('let go'));
  await morePolls(world);
  world.forge.requests.length = 0;
  await morePolls(world);

  expect([daemon.stderr.match(/let go/g)?.length, complaintsOf(daemon)]).toEqual([1, []]);
  expect(world.forge.requests.filter(({ write, path }) => write || /issues\/1\b/.test(path))).toEqual([]);
  expect(issue.runStages).toEqual(STRAIGHT_THROUGH.slice(0, when === 'in review' ? 4 : 2));
});

test('an issue that is transferred to another served repository calls a person there, and spends no run', async () => {
  const world = await worldWith();
  const lib = await world.addRepository('acme/lib');
  world.settings['REPOS'] = `acme/app|${world.clone}|main; acme/lib|${world.cloneOf('acme/lib')}|main`;
  world.file();
  await world.settle();
  world.repo.transferIssue(1, lib);
  const { stderr } = await world.settle();
  expect([stderr.match(/let go/g)?.length, world.agents.runs.length]).toEqual([1, STRAIGHT_THROUGH.length]);
  expect(lib.comments(1).at(-1)?.body).toContain('Parked as');
});

test('an issue is not let go when it is the whole repository that cannot be seen for a while', async () => {
  const world = await worldWith();
  duringTheRun(world, () => {
    world.forge.intercept = ({ kind }) => (kind === 'api' ? { status: 404 } : undefined);
  });
  const issue = world.file();
  const daemon = world.start();
  const reads = () => world.forge.requests.filter(({ path, status }) => status === 404 && path.endsWith('/issues/1'));
  await world.until(() => reads().length >= 5);
  world.forge.intercept = undefined;
  await world.until(() => issue.pings.length > 0);
  expect([outcomeOf(issue), daemon.stderr.includes('let go')]).toEqual([READY, false]);
});

test.for([
  { what: 'issue', number: 1, at: /git-receive-pack/ },
  { what: 'pull request', number: 2, at: /POST \S+\/issues\/2\/comments/ },
])('a locked $what gets one line and no more tries, until it is unlocked', async ({ number, at }) => {
  const world = await worldWith();
  actAsApp(world);
  atWrite(world, at, () => world.repo.setLocked(number, true));
  const issue = world.file();
  const daemon = world.start();
  await world.until(() => daemon.stderr.includes('is locked'));
  const runs = issue.runs.length;
  await morePolls(world);
  const refused = world.forge.requests.filter(({ status }) => status === 403);
  expect([refused.length, issue.runs.length, complaintsOf(daemon)]).toEqual([1, runs, []]);

  world.repo.setLocked(number, false);
  await world.until(() => issue.pings.length > 0);
  expect([outcomeOf(issue), daemon.stderr.match(/is locked/g)?.length]).toEqual([READY, 1]);
});

test('a lock that does not keep us from commenting changes nothing', async () => {
  const world = await worldWith();
  const issue = world.file();
  world.repo.setLocked(1, true);
  await world.settle();
  expect(outcomeOf(issue)).toEqual(READY);
});
