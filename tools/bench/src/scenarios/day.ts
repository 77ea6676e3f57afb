import { setTimeout as sleep } from 'node:timers/promises';
import type { LoggedRequest } from '@org/local-forge';
import { OPERATOR, type IssueView, type World } from '@org/testing';
import { DaemonClock } from '../daemon-clock.ts';
import { DEFAULT_SETTINGS, withRig, type Rig } from '../rig.ts';
import { median, type Result, type Scenario } from '../scenario.ts';
import { SecondaryLimits } from '../secondary-limits.ts';
import { seedInReview } from '../seed.ts';
import { trafficOf, type Traffic } from '../traffic.ts';

const REPOSITORIES = 100;
const ISSUES_EACH = 10;
/** The daemon starts with no cache, and reading 1,000 issues for the first time takes two hours' quota. */
const COLD_HOURS = 2;
const HOURS_PER_MERGE = 8;

interface Hour extends Traffic {
  readonly refused: number;
  readonly pauses: number;
  readonly heapMb: number;
}

/** Something that a person did, and whether the daemon has finished with it. */
interface Errand {
  readonly at: number;
  readonly isDone: () => boolean;
  minutes?: number;
}

/** Each hour one issue is filed and another's pull request gets a comment. Now and then a third is merged. */
async function actIn(hour: number, world: World, seeded: readonly IssueView[][]): Promise<Errand[]> {
  const [first, second, third] = [0, 1, 2].map((offset) => seeded[(hour * 3 + offset) % seeded.length]?.[0]);
  if (!first || !second || !third) throw new Error('Nothing was seeded.');
  const filed = world.file({ repo: first.repo });
  const pings = second.pings.length;
  second.repo.comment(OPERATOR, second.pull.number, 'Please add a second line.');
  const outcomes = [() => filed.pings.length > 0, () => second.pings.length > pings];
  if (hour % HOURS_PER_MERGE === COLD_HOURS) {
    await third.merge();
    outcomes.push(() => third.labels.includes('done'));
  }
  return outcomes.map((isDone) => ({ at: Date.now(), isDone }));
}

async function simulate(rig: Rig, clock: DaemonClock, seeded: IssueView[][], length: number): Promise<Result> {
  const { world } = rig;
  const limits = new SecondaryLimits();
  world.forge.conditions.rateLimit = { limit: 5000, windowMs: 3_600_000 };
  world.forge.intercept = (request) => (clock.sync(), limits.fateOf(request));
  const daemon = world.start();
  let hasEnded = false;
  void daemon.exited.then(() => (hasEnded = true));

  const hours: Hour[] = [];
  const errands: Errand[] = [];
  let requests: LoggedRequest[] = [];
  for (let hour = 0; hour < length; hour++) {
    if (hour >= COLD_HOURS) errands.push(...(await actIn(hour, world, seeded)));
    const logged = daemon.stderr.length;
    while (clock.sync() < hour + 1) {
      if (hasEnded) throw new Error(`The daemon ended:\n${daemon.stderr}`);
      for (const errand of errands) errand.minutes ??= errand.isDone() ? (Date.now() - errand.at) / 60_000 : undefined;
      await sleep(50);
    }
    requests = rig.takeRequests();
    const refused = requests.filter(({ status }) => status === 403 || status === 429).length;
    const pauses = daemon.stderr.slice(logged).split('rate limit').length - 1;
    hours.push({ ...trafficOf(requests), refused, pauses, heapMb: clock.heapMb });
  }

  const warm = hours.slice(COLD_HOURS);
  const sum = (list: Hour[], key: keyof Hour): number => list.reduce((total, hour) => total + hour[key], 0);
  const minutes = errands.flatMap((errand) => errand.minutes ?? []);
  const [early, late] = [warm[Math.floor(warm.length / 4)], warm.at(-1)];
  const figures = [
    { name: 'Simulated time', value: length, unit: 'h' },
    { name: 'Requests refused by a limit', value: sum(hours, 'refused'), target: 0 },
    { name: 'Pauses in the cold start', value: sum(hours, 'pauses') - sum(warm, 'pauses') },
    { name: 'Pauses after it', value: sum(warm, 'pauses'), target: 0 },
    { name: 'Charged in the busiest hour after it', value: Math.max(...warm.map((h) => h.charged)), target: 5000 },
    { name: 'Points in the busiest minute', value: limits.points.peak, target: limits.points.limit },
    { name: 'Creations in the busiest hour', value: limits.creationsPerHour.peak, target: 500 },
    { name: 'All requests', value: sum(hours, 'all') },
    { name: 'Time between polls', value: (warm.length * 3600 * REPOSITORIES) / sum(warm, 'polls'), unit: 's' },
    { name: 'Issues, comments and merges seen through', value: minutes.length },
    { name: 'Those left unfinished', value: errands.length - minutes.length, target: 0 },
    { name: 'Median time for one', value: median(minutes), unit: 'min' },
    { name: 'Peak memory', value: rig.usage().peakMb, unit: 'MB', target: 250 },
    { name: 'Live heap at the end', value: late?.heapMb ?? Number.NaN, unit: 'MB' },
    { name: 'Its growth once warm', value: Number(late?.heapMb) - Number(early?.heapMb), unit: 'MB', target: 5 },
  ];
  return { figures, requests };
}

export const day: Scenario = {
  name: 'day',
  title: 'A day with 100 repositories and 1,000 issues in review',
  run: ({ hours }) =>
    withRig({ settings: DEFAULT_SETTINGS }, async (rig) => {
      const seeded: IssueView[][] = [];
      for (const repo of await rig.addRepositories(REPOSITORIES))
        seeded.push(await seedInReview(rig.world, repo, ISSUES_EACH));
      const clock = new DaemonClock(rig.world);
      return simulate(rig, clock, seeded, hours).finally(() => clock.close());
    }),
};
