import { splitManifest, type IssueView, type World } from '@org/testing';
import { expect, test } from 'vitest';
import { CHAIN, family, finish, lateFamily, stagesOf } from './family.ts';
import { forever, inTurn, worldWith, writesOf } from './setup.ts';

/** A poll asks for the repository's pull requests once. */
const pollsOf = ({ forge }: World) => forge.requests.filter(({ path }) => path.endsWith('/app/pulls')).length;

async function polls(world: World, count: number): Promise<void> {
  const target = pollsOf(world) + count;
  await world.until(() => pollsOf(world) >= target);
}

/** Reads of the issues themselves, as opposed to the repository's feeds. */
function readsOf({ forge }: World, { number }: IssueView): number {
  return forge.requests.filter(({ path }) => path.endsWith(`/issues/${number}/comments`)).length;
}

test('TICK-3 a family moves on, and a closed issue ends, while another issue has the only slot', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)], { MAX_PARALLEL_ISSUES_GLOBAL: '1' });
  await world.settle();
  world.agents.script = forever;
  const busy = world.file();
  world.start();
  await world.until(() => busy.runs.length > 0);

  finish(parent.child(0));
  await world.until(() => stagesOf(parent) === 'umbrella done implementing');
  parent.child(1).edit({ state: 'closed' });
  await world.until(() => parent.park === 'child_rejected');
  expect([stagesOf(parent), parent.child(1).runs]).toEqual(['umbrella done rejected', []]);
});

test('TICK-4 D21 with no sweep, a waiting family costs no requests, and the poll after a merge releases a child', async () => {
  const world = await worldWith({ script: inTurn('decomposing', () => splitManifest(CHAIN)) });
  const parent = world.file();
  await world.settle();
  world.start(['serve'], { CLOSED_ISSUE_SWEEP_EVERY_N_TICKS: '100000', POLL_INTERVAL: '1' });
  await polls(world, 4);
  const before = world.forge.requests.length;
  await polls(world, 3);
  const idle = world.forge.requests.slice(before).filter(({ kind }) => kind === 'api');
  expect(idle.filter(({ path, status }) => status !== 304 || /issues\/[13]\b/.test(path))).toEqual([]);

  const isReleased = () => !parent.child(1).labels.includes('workflow:blocked');
  // The poll that sees the merge is the last one to get an answer.
  let asked = 0;
  world.forge.intercept = async ({ path }) => {
    if (path.endsWith('/app/issues')) await (asked++ === 0 ? parent.child(0).merge() : world.until(isReleased));
    return undefined;
  };
  await world.until(isReleased);
  expect([parent.child(0).labels, asked <= 2]).toEqual([['done'], true]);
});

test('TICK-4 the sweep reads a waiting issue at only one of its turns in DEPENDENCY_POLL_EVERY_N_TICKS', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  await world.settle();
  world.start(['serve'], { DEPENDENCY_POLL_EVERY_N_TICKS: '4' });
  await polls(world, 10);
  const [working, waiting] = [readsOf(world, parent.child(0)), readsOf(world, parent.child(1))];
  await world.until(() => readsOf(world, parent.child(0)) >= working + 9);
  expect(readsOf(world, parent.child(1)) - waiting).toBeOneOf([1, 2, 3]);
});

test('TICK-5 a family that was closed while the daemon was down is found, and only the child at work is written to', async () => {
  const { world, parent } = await family([splitManifest(CHAIN)]);
  await world.settle();
  for (const issue of [parent, ...parent.children]) issue.edit({ state: 'closed' });
  const before = [parent, parent.child(1)].map(({ posts, state }) => [posts, state]);
  await world.settle();
  expect(stagesOf(parent)).toBe('umbrella rejected blocked');
  expect([parent, parent.child(1)].map(({ posts, state }) => [posts, state])).toEqual(before);

  const writes = writesOf(world);
  await world.settle();
  expect(writesOf(world)).toEqual(writes);
});

test('TICK-9 a close of a late split that is undone before any poll still cancels it, and releases no further child', async () => {
  const { world, parent } = await lateFamily();
  expect(stagesOf(parent)).toBe('umbrella implementing blocked');

  parent.edit({ state: 'closed' });
  parent.edit({ state: 'open' });
  await world.settle();
  finish(parent.child(0));
  await world.settle();
  expect([parent.state['late_cancelled'], stagesOf(parent)]).toEqual([true, 'umbrella done blocked']);
  expect(parent.posts.at(-1)).toContain('once these children are closed: #2, #3.');
});
