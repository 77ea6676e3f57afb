import { OPERATOR } from '@org/testing';
import { withRig, type Rig, type RigOptions } from '../rig.ts';
import type { Goal, Result, Scenario } from '../scenario.ts';
import { confirmAtRest, seedInReview } from '../seed.ts';
import { trafficOf } from '../traffic.ts';

/** A multiple of every short period in the polling, so that each kind of poll counts in its proportion. */
const POLLS = 60;
const WARM_UP_POLLS = 30;
const IDLE = { settings: { POLL_INTERVAL: '0.1' } } satisfies RigOptions;

type Goals = Partial<Record<'charged' | 'all' | 'cpu' | 'memory', Goal>>;

/** Leaves the daemon running. A poll is one of every repository. */
async function measureIdle(rig: Rig, repositories: number, goals: Goals): Promise<Result> {
  await rig.serve();
  // A start looks at every open issue, which is over when a few polls bring few requests.
  do {
    rig.takeRequests();
    await rig.polls(5 * repositories);
  } while (trafficOf(rig.takeRequests()).all > 100 * repositories);
  await rig.polls(WARM_UP_POLLS * repositories);

  rig.takeRequests();
  const before = rig.usage();
  await rig.polls(POLLS * repositories);
  const after = rig.usage();
  const requests = rig.takeRequests();
  const traffic = trafficOf(requests);
  const polls = traffic.polls / repositories;
  const figures = [
    { name: 'Charged requests per poll', value: traffic.charged / polls, ...goals.charged },
    { name: 'All requests per poll', value: traffic.all / polls, ...goals.all },
    { name: 'CPU per poll', value: (after.cpuMs - before.cpuMs) / polls, unit: 'ms', ...goals.cpu },
    { name: 'Resident memory', value: after.residentMb, unit: 'MB', ...goals.memory },
  ];
  return { figures, requests };
}

function restart(options: RigOptions, target?: number): Promise<Result> {
  return withRig(options, async (rig) => {
    await seedInReview(rig.world, rig.world.repo, 100);
    await confirmAtRest(rig.world);
    const cold = trafficOf(rig.takeRequests());
    const began = performance.now();
    await rig.world.settle();
    const seconds = (performance.now() - began) / 1000;
    const requests = rig.takeRequests();
    const { charged, all } = trafficOf(requests);
    const figures = [
      { name: 'Charged requests', value: charged, target, reference: 'every issue' },
      { name: 'All requests', value: all },
      { name: 'Time of `serve --once`', value: seconds, unit: 's' },
      { name: 'Peak memory', value: rig.usage().peakMb, unit: 'MB' },
      { name: 'Charged requests with no cache', value: cold.charged - cold.writes },
    ];
    return { figures, requests };
  });
}

export const idle: readonly Scenario[] = [
  {
    name: 'idle',
    title: 'Idle, 100 issues in review',
    run: () =>
      withRig(IDLE, async (rig) => {
        const [stalest] = await seedInReview(rig.world, rig.world.repo, 100);
        if (!stalest) throw new Error('Nothing was seeded.');
        await confirmAtRest(rig.world);
        const { figures, requests } = await measureIdle(rig, 1, {
          charged: { target: 0, reference: 1519 },
          all: { target: 8, reference: 1519 },
          cpu: { target: 25, reference: 1753 },
          memory: { reference: 60 },
        });
        const value = await rig.pollsNeeded(
          () => stalest.repo.comment(OPERATOR, stalest.pull.number, 'Please add a second line.'),
          () => stalest.runs.length > 0,
        );
        const name = 'Polls until a comment on the stalest is acted on';
        return { figures: [...figures, { name, value, target: 1, reference: 'over 5' }], requests };
      }),
  },
  {
    name: 'idle-1000',
    title: 'Idle, 1,000 issues in review',
    run: () =>
      withRig(IDLE, async (rig) => {
        await seedInReview(rig.world, rig.world.repo, 1000);
        return measureIdle(rig, 1, { charged: { target: 0 }, all: { target: 8 } });
      }),
  },
  {
    name: 'empty',
    title: 'Idle, 20 empty repositories',
    run: () =>
      withRig(IDLE, async (rig) => {
        await rig.addRepositories(20);
        return measureIdle(rig, 20, {
          charged: { target: 0, reference: 200 },
          all: { target: 60, reference: 200 },
          cpu: { reference: 477 },
          memory: { target: 110, reference: 311 },
        });
      }),
  },
  { name: 'restart', title: 'Restart, 100 resting issues', run: () => restart({}, 10) },
  { name: 'restart-app', title: 'Restart, 100 resting issues, as an App', run: () => restart({ asApp: true }) },
];
