import { defaultScript, oneRoundOfChanges, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { pollsOf, usePlugin, worldWith } from './setup.ts';

test('D11 no step from pickup to ping waits for a poll', async () => {
  const world = await worldWith({ script: oneRoundOfChanges, settings: { POLL_INTERVAL: '3600' } });
  const issue = world.file();
  world.start();
  await world.until(() => issue.pings.length > 0);
  expect(pollsOf(world)).toBe(1);
});

test('D11 a running daemon sees a new issue and its merge, and an idle one spends no quota', async () => {
  const world = await worldWith();
  const daemon = world.start();
  await world.until(() => daemon.stderr.includes('Serving'));
  const issue = world.file();
  await world.until(() => issue.pings.length > 0);

  const api = () => world.forge.requests.filter(({ kind }) => kind === 'api');
  await world.until(() =>
    api()
      .slice(-100)
      .every(({ status }) => status === 304),
  );

  await issue.merge();
  await world.until(() => issue.labels.join() === 'done');
  expect(issue.pings).toHaveLength(1);
});

test('D11 an issue that no feed ever shows is found by the listing at the 360th poll', async () => {
  const world = await worldWith({ script: () => 'Which file?', settings: { POLL_INTERVAL: '0.01' } });
  let polls = 0;
  let foundAt = 0;
  world.forge.intercept = ({ path, query, write }) => {
    if (write && path.includes('/issues/')) foundAt ||= polls;
    if (!`${path}${query}`.includes('/issues?state=all')) return undefined;
    if (++polls === 5) world.file();
    return { json: [] };
  };
  world.start();
  await world.until(() => foundAt);
  expect(foundAt).toBeGreaterThanOrEqual(360);
  expect(foundAt).toBeLessThan(720);
});

test('TICK-2 issues keep to the limit of the host and to that of their repository, and none waits for a merge', async () => {
  const world = await worldWith({ settings: { MAX_PARALLEL_ISSUES_GLOBAL: '4', DECOMPOSE: 'off' } });
  const lib = await world.addRepository('acme/lib');
  world.settings['REPOS'] = `acme/app|${world.clone}|main|origin|4; acme/lib|${world.cloneOf('acme/lib')}|main`;
  const issues = [lib, lib, lib, ...Array.from({ length: 5 }, () => world.repo)].map((repo) => world.file({ repo }));
  // The first runs last until every issue has asked for a slot, which shows that the limits are reached as well as kept.
  const allAsked = () => world.agents.peak >= 4 && issues.every(({ state }) => state['pickup_comment_id']);
  const inLib = { now: 0, most: 0 };
  world.agents.script = async (call) => {
    const weight = Number(call.repo === lib.slug);
    inLib.most = Math.max(inLib.most, (inLib.now += weight));
    await world.until(allAsked);
    return defaultScript(call).finally(() => (inLib.now -= weight));
  };
  await world.settle();
  expect([world.agents.peak, inLib.most]).toEqual([4, 1]);
  expect(issues.map(({ runs, pings }) => [runs.length, pings.length])).toEqual(issues.map(() => [3, 1]));
});

/** How long it takes from the first of the next requests that match to the last. A slow machine only makes it longer. */
async function spanOf(world: World, count: number, path: string) {
  const times: number[] = [];
  world.forge.intercept = (request) => void (request.path.endsWith(path) && times.push(Date.now()));
  await world.until(() => times.length >= count);
  return Math.max(...times) - Math.min(...times);
}

test('D11 a poll interval that would break GitHub’s limits stretches', async () => {
  const world = await worldWith();
  await world.settle();
  const before = pollsOf(world);
  world.start(['serve'], { GITHUB_PACING: 'on', POLL_INTERVAL: '0.01' });
  await world.until(() => pollsOf(world) > before + 1);
  expect(await spanOf(world, 3, '/app/issues')).toBeGreaterThan(1500);
});

test('a stage that waits for a time long past is asked less and less often', async () => {
  const world = await worldWith({ settings: { POLL_INTERVAL: '3600' } });
  usePlugin(world, `({ wait }) => ({ name: 'late', stages: [{ name: 'late', decide: () => wait('for 1970', 1) }] })`);
  world.file({ labels: ['workflow:late'] });
  world.start();
  expect(await spanOf(world, 5, '/issues/1')).toBeGreaterThan(1400);
});

test('PIN-8 OBS-5 in a git outage no issue rests on an earlier listing, and afterwards a moved base is surveyed', async () => {
  const world = await worldWith({ settings: { DECOMPOSE: 'off' } });
  const issue = world.file();
  const daemon = world.start();
  await world.until(() => issue.pings.length > 0);
  const settled = pollsOf(world) + 25;
  await world.until(() => pollsOf(world) > settled);
  world.forge.intercept = ({ kind }) => (kind === 'git' ? { status: 500 } : undefined);
  await world.until(() => /WARN .*acme\/app#1: /.test(daemon.stderr));

  await world.repo.commit('main', { files: { '.claude/skills/triage/SKILL.md': '.' }, message: 'Add a skill' });
  world.forge.intercept = undefined;
  const catalogs = () => world.events('analytics.jsonl').filter(({ event }) => event === 'repo_skill_catalog');
  await world.until(() => catalogs().length > 1);
  expect([catalogs().map((catalog) => catalog['skills_available']), issue.park]).toEqual([[[], ['triage']], undefined]);
});
