import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { commit, report, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { inTurn, STRAIGHT_THROUGH, worldWith } from './setup.ts';

async function withLibrary(world: World, ownSettings: string) {
  const lib = await world.addRepository('acme/lib');
  mkdirSync(world.path('repos/acme'), { recursive: true });
  writeFileSync(world.path('repos/acme/lib.env'), ownSettings);
  world.settings['REPO_SETTINGS_DIR'] = world.path('repos');
  world.settings['REPOS'] = `acme/app|${world.clone}|main;acme/lib|${world.cloneOf('acme/lib')}|main`;
  return lib;
}

test('D20 set-up runs once in each new worktree and again after a rebase, and teardown before each removal', async () => {
  const world = await worldWith({ files: { '.gitignore': 'deps\n' } });
  const trace = world.path('trace');
  world.settings['WORKTREE_SETUP_COMMANDS'] = `touch deps; echo "up $(basename $PWD) $ORCHESTRATOR_STAGE" >> ${trace}`;
  world.settings['WORKTREE_TEARDOWN_COMMANDS'] = `echo "down $(basename $PWD)" >> ${trace}; false`;
  world.agents.script = inTurn('implementing', async (call) => {
    await call.sh('test -f deps');
    await world.repo.commit('main', { files: { 'new.txt': 'x' }, message: 'Move the base' });
    await commit(call, 'feat: x');
    await call.sh(`git pull -q --rebase ${world.repo.gitDirectory} main`);
    return report();
  });
  const issue = world.file();
  await world.settle();
  await issue.merge();
  await world.settle();
  expect(readFileSync(trace, 'utf8').trim().split('\n').toSorted()).toEqual([
    'down decompose-1',
    'down issue-1',
    'up decompose-1 decomposing',
    'up issue-1 implementing',
    'up issue-1 validating',
  ]);
  expect([issue.labels, existsSync(issue.worktree)]).toEqual([['done'], false]);
});

test('D20 a failed set-up parks before any charge, and continue tries it again', async () => {
  const world = await worldWith();
  world.settings['WORKTREE_SETUP_COMMANDS'] = `cat ${world.path('registry')}`;
  const issue = world.file();
  await world.settle();
  expect([issue.park, issue.state['agent_runs_used'], issue.posts.at(-1)]).toEqual([
    'setup_failed',
    undefined,
    expect.stringContaining('No such file'),
  ]);
  writeFileSync(world.path('registry'), '');
  issue.reply('/orchestrator continue');
  await world.settle();
  expect([issue.runStages, issue.pings.length]).toEqual([STRAIGHT_THROUGH, 1]);
});

test('D20 a repository’s own file wins for it alone, and nothing is read from its branch', async () => {
  const world = await worldWith({ files: { '.env': 'DEV_AGENT=codex\n' }, settings: { DEV_AGENT: 'claude' } });
  const lib = await withLibrary(
    world,
    'DEV_AGENT=codex\nPASS_ENV=LIB_URL\nLIB_URL=only-for-the-lib\nVERIFY_COMMANDS=printenv LIB_URL\n',
  );
  const [inApp, inLib] = [world.file(), world.file({ repo: lib })];
  await world.settle();
  expect([inApp, inLib].map(({ runs: [, run] }) => [run?.backend, run?.env['LIB_URL']])).toEqual([
    ['claude', undefined],
    ['codex', 'only-for-the-lib'],
  ]);
  expect([inApp, inLib].map(({ pullPosts }) => pullPosts.join().includes('verify commands pass'))).toEqual([
    false,
    true,
  ]);
});

test('D20 faults in a repository’s file are reported with its path', async () => {
  const world = await worldWith();
  await withLibrary(world, 'MAX_CI_ROUNDS=many\nLOG_DIR=/tmp\n');
  const { code, stderr } = await world.start().exited;
  expect([code, stderr.match(/lib\.env: \w+ \w+/g)]).toEqual([
    1,
    ['lib.env: LOG_DIR applies', 'lib.env: MAX_CI_ROUNDS is'],
  ]);
});

test.for(['on', 'off'])(
  'PROMPT-1 with EXPOSE_TRACKED_REPOS %s, only fresh prompts may list the other repositories',
  async (expose) => {
    const world = await worldWith({ settings: { EXPOSE_TRACKED_REPOS: expose } });
    await withLibrary(world, '');
    const issue = world.file();
    await world.settle();
    const listed = issue.runs
      .slice(1)
      .map(({ prompt }) => prompt.includes(`- acme/lib, at ${world.cloneOf('acme/lib')}`));
    expect(listed).toEqual([expose === 'on', expose === 'on', false]);
    expect(issue.runs[1]?.prompt).not.toMatch(new RegExp(`${world.token}|http:|wt-orchestrator`));
  },
);

test('D1 PROMPT-1 the agents of a public repository are not shown a private one', async () => {
  const world = await worldWith({ script: () => 'Which file?' });
  const closed = await world.forge.addRepository('acme/closed', { private: true });
  await world.git(world.directory, 'clone', '--quiet', closed.gitDirectory, world.cloneOf(closed.slug));
  const repos = [closed, world.repo];
  world.settings['REPOS'] = repos.map(({ slug }) => `${slug}|${world.cloneOf(slug)}|main`).join(';');
  const issues = repos.map((repo) => world.file({ repo }));
  await world.settle();
  expect(issues.map(({ runs }) => runs[0]?.prompt.match(/^- acme\/\w+/gm))).toEqual([['- acme/app'], null]);
});

test.for(['it is made public', 'its sibling is made private'])(
  'D1 PROMPT-1 a repository loses sight of private code when %s while the daemon runs',
  async (change) => {
    const world = await worldWith({ script: () => 'Which file?' });
    const lib = await withLibrary(world, '');
    for (const repo of [world.repo, lib]) repo.settings.private = change === 'it is made public';
    const before = world.file();
    world.start();
    await world.until(() => before.park);

    [world.repo.settings.private, lib.settings.private] = [false, true];
    const after = world.file();
    await world.until(() => after.park);
    expect([before, after].map(({ runs }) => runs[0]?.prompt.includes('acme/lib'))).toEqual([true, false]);
  },
);

test('PIN-9 a reply to a set-up that still fails gets one more try and one more notice', async () => {
  const world = await worldWith({ settings: { WORKTREE_SETUP_COMMANDS: 'false' } });
  const issue = world.file();
  await world.settle();
  issue.reply('Try again.');
  await world.settle();
  expect(issue.posts.filter((post) => post.includes('setup_failed'))).toHaveLength(2);
});

test.for(['paused', 'closed'])(
  'LBL-3 TICK-6 no agent starts on an issue that was %s during its set-up',
  async (what) => {
    const world = await worldWith();
    const [begun, go] = [world.path('begun'), world.path('go')];
    world.settings['WORKTREE_SETUP_COMMANDS'] = `touch ${begun}; sh -c 'until test -f ${go}; do sleep 0.05; done'`;
    const issue = world.file();
    const settled = world.settle();
    await world.until(() => existsSync(begun));
    if (what === 'paused') issue.label('paused');
    else issue.edit({ state: 'closed' });
    writeFileSync(go, '');
    await settled;
    expect(issue.runs).toEqual([]);
  },
);

test('a misspelt setting stops the start and names the right one, and other variables do not', async () => {
  const world = await worldWith();
  await withLibrary(world, 'MAX_COST_PER_ISUE_USD=5\ndecompose=off\nREPORT=1\nANTHROPIC_API_KEY=dummy\n');
  const { code, stderr } = await world.start(['serve', '--once']).exited;
  expect([code, stderr.match(/\w+ is not a setting. Correct it to \w+/g)]).toEqual([
    1,
    [
      'MAX_COST_PER_ISUE_USD is not a setting. Correct it to MAX_COST_PER_ISSUE_USD',
      'decompose is not a setting. Correct it to DECOMPOSE',
    ],
  ]);
});
