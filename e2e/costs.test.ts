import type { LoggedRequest } from '@org/local-forge';
import { expect, test } from 'vitest';
import { worldWith } from './setup.ts';

const isPoll = ({ path, query }: LoggedRequest) => path.endsWith('/issues') && query.includes('sort=updated');
const charged = (requests: LoggedRequest[]) =>
  requests
    .filter(({ kind, status }) => kind === 'api' && status !== 304)
    .map(({ method, path }) => `${method} ${path}`);

test('a journey keeps to its budget, and then neither a restart nor idling is charged', async () => {
  const world = await worldWith();
  const { requests } = world.forge;
  await world.settle();
  requests.length = 0;

  const issue = world.file();
  await world.settle();
  expect(issue.pings).toHaveLength(1);
  const toPing = requests.splice(0);

  const idle = async () => {
    const daemon = world.start();
    await world.until(() => requests.some(({ path }) => path.endsWith('/status')));
    const polls = requests.filter(isPoll).length;
    await world.until(() => requests.filter(isPoll).length > polls + 6);
    await daemon.stop();
    return requests.splice(0);
  };
  // The first reads what the journey wrote.
  toPing.push(...(await idle()));
  expect(charged(await idle())).toEqual([]);

  await issue.merge();
  await world.settle();
  expect(issue.labels).toEqual(['done']);
  const journey = [...toPing, ...requests].filter(({ kind }) => kind === 'api');
  expect(journey.filter(({ write }) => write).length).toBeLessThanOrEqual(40);
  expect(charged(journey).length).toBeLessThanOrEqual(90);
});

test('a repository with nothing under way costs one free request a poll', async () => {
  const world = await worldWith();
  const { requests } = world.forge;
  world.start();
  await world.until(() => requests.filter(isPoll).length >= 3);
  requests.length = 0;
  await world.until(() => requests.length >= 5);
  expect(requests.filter((request) => !isPoll(request) || request.status !== 304)).toEqual([]);
});

test('when the quota runs out, all repositories pause, it is said once, and the work resumes by itself', async () => {
  const world = await worldWith();
  const { forge } = world;
  const repos = [world.repo, await world.addRepository('acme/lib')];
  world.settings['REPOS'] = repos.map(({ slug }) => `${slug}|${world.cloneOf(slug)}|main`).join(';');
  const issues = repos.map((repo) => world.file({ repo }));
  const daemon = world.start();
  await world.until(() => issues.every(({ runs }) => runs.length > 0));

  forge.conditions.rateLimit = { limit: 0, windowMs: 4000 };
  await world.until(() => daemon.stderr.includes('rate limit'));
  forge.conditions.rateLimit = undefined;
  const resumesAt = Date.parse(/resume at (\S+)\./.exec(daemon.stderr)![1]!);
  const arrivals: number[] = [];
  forge.intercept = ({ kind }) => void (kind === 'api' && arrivals.push(Date.now()));

  await world.until(() => issues.every(({ pings }) => pings.length > 0));
  // Requests that were on their way may arrive in the pause's first moments.
  expect(arrivals.filter((at) => at > resumesAt - 2000 && at < resumesAt)).toEqual([]);
  expect(daemon.stderr.match(/rate limit/g)).toHaveLength(1);
  expect(issues.map(({ runs, pings }) => [runs.length, pings.length])).toEqual([
    [4, 1],
    [4, 1],
  ]);
});
