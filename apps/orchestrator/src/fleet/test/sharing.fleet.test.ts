import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Board } from '@org/telemetry';
import { PLANTED_SECRET, splitManifest, type AgentCall } from '@org/testing';
import { expect, test } from 'vitest';
import { arePinged, expectDoneOnce, fleetWith, Hold, needsTemporal, STRAIGHT_THROUGH } from './setup.ts';

needsTemporal();

const API_KEY = 'the-key-to-temporal';

test('D23 three hosts finish 30 issues with nothing done twice, and Temporal sees no secret and no text', async () => {
  const script = ({ role, issue }: AgentCall) =>
    role === 'decomposer' && issue <= 2 ? splitManifest([[], []]) : undefined;
  const fleet = await fleetWith({ script, settings: { TEMPORAL_API_KEY: API_KEY } });
  const { world, hosts } = fleet;
  world.agents.indiscreet = true;
  await fleet.start();
  const filed = Array.from({ length: 30 }, (_, index) =>
    world.file({ title: `Quince ${index}`, body: 'Add a medlar.' }),
  );
  const [parents, plain] = [filed.slice(0, 2), filed.slice(2)];
  const children = () => parents.flatMap((parent) => parent.children);
  await fleet.until(() => children().length >= 4 && arePinged([...plain, ...children()])(), 400_000);

  expect(parents.map((parent) => parent.children.length)).toEqual([2, 2]);
  for (const { posts } of parents) expect(posts).toEqual([...new Set(posts)]);
  for (const issue of plain) expect(issue.runStages).toEqual(STRAIGHT_THROUGH);
  const worked = [...plain, ...children()];
  for (const issue of worked) {
    await expectDoneOnce(issue);
    expect([...new Set(issue.runs.map((run) => fleet.hostOf(run).name))]).toEqual([issue.state['work_host']]);
  }
  expect(world.agents.peak).toBeLessThanOrEqual(3);
  for (const { runs } of hosts) expect(runs.length).toBeGreaterThan(world.agents.runs.length / 6);
  expect(fleet.pollers).toHaveLength(1);

  const wanted = worked.map(({ number, state, repo }) => [repo.issue(number).title, state['work_host'], 'in_review']);
  for (const { logDirectory } of hosts) {
    const cards = () => worked.map(({ number }) => new Board(logDirectory).card('acme/app', number));
    await expect
      .poll(() => cards().map((card) => [card?.title, card?.host, card?.stage]), { timeout: 60_000 })
      .toEqual(wanted);
  }

  const history = JSON.stringify(await fleet.temporal.histories());
  expect(history).toContain('acme/app');
  const texts = ['Quince', 'medlar', 'Part 0', 'work file', 'Your task'];
  expect([world.token, API_KEY, PLANTED_SECRET, ...texts].filter((text) => history.includes(text))).toEqual([]);
  const logs = hosts.map(({ logDirectory }) => readFileSync(join(logDirectory, 'orchestrator.log'), 'utf8'));
  expect(JSON.stringify([world.agents.runs, logs]).includes(API_KEY)).toBe(false);
});

test('D23 a drained host finishes its run, pushes it and exits; --once then does what is left', async () => {
  const hold = new Hold('implementing');
  const fleet = await fleetWith({ script: hold.script }, ['ash']);
  const { world } = fleet;
  const [ash, birch] = [fleet.hosts[0]!, await fleet.add('birch')];
  const issue = world.file();
  // Its second repository never answers, which must not keep it from exiting.
  await world.addRepository('acme/absent');
  world.forge.intercept = ({ path }) => (path.includes('acme/absent') ? { status: 404 } : undefined);
  const REPOS = `acme/app|${ash.settings['TARGET_REPO_ROOT']}|main;acme/absent|${world.cloneOf('acme/absent')}|main`;
  const serving = ash.start(['serve'], { REPOS });
  await fleet.until(() => hold.waiting.length === 1);

  const mistaken = await world.start(['drain', 'oak']).exited;
  expect(mistaken).toMatchObject({ code: 1, stderr: expect.stringContaining('no host named oak. It has ash.') });
  const draining = ash.start(['drain']);
  await fleet.until(() => serving.stderr.includes('Leaving the fleet'));
  hold.open();
  expect(await serving.exited).toMatchObject({ code: 0 });
  expect(await draining.exited).toMatchObject({ code: 0, stdout: expect.stringContaining('ash has left') });
  expect(await issue.subjects()).toEqual(['feat: add the work file']);
  expect(issue.runStages).toEqual(['decomposing', 'implementing']);

  expect(await birch.start(['serve', '--once']).exited).toMatchObject({ code: 0 });
  expect(issue.runs.map((run) => fleet.hostOf(run).name)).toEqual(['ash', 'ash', 'birch', 'birch']);
  await expectDoneOnce(issue);
});
