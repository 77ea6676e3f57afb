import { setTimeout as sleep } from 'node:timers/promises';
import { splitManifest, type IssueView, type Script } from '@org/testing';
import { DEFAULT_SETTINGS, withRig, type Rig, type RigOptions } from '../rig.ts';
import type { Figure, Goal, Result, Scenario } from '../scenario.ts';
import { trafficOf } from '../traffic.ts';

const TIMED = { latencyMs: 50, settings: { POLL_INTERVAL: '1' } } satisfies RigOptions;
/** The daemon's own writes show in the feeds afterwards, and those reads belong to the journey. */
const TRAILING_POLLS = 3;

type Goals = Partial<Record<'ping' | 'seconds' | 'charged' | 'writes' | 'runs', Goal>>;

const isPinged = (issue: IssueView): boolean => issue.pings.length > 0;
const isDone = (issue: IssueView): boolean => issue.labels.includes('done') && !issue.isOpen;

/** Starts half way between two polls, which is the average wait. `play` calls `pinged` when the merging can begin. */
async function measure(rig: Rig, goals: Goals, play: (pinged: () => void) => Promise<void>): Promise<Result> {
  await rig.serve();
  await sleep(Number(rig.world.settings['POLL_INTERVAL'] ?? 10) * 500);
  rig.takeRequests();
  const began = performance.now();
  const elapsed = (): number => (performance.now() - began) / 1000;
  const figures: Figure[] = [];
  await play(() => figures.push({ name: 'Filed to ping', value: elapsed(), unit: 's', ...goals.ping }));
  figures.push({ name: 'Filed to done', value: elapsed(), unit: 's', ...goals.seconds });
  await rig.polls(TRAILING_POLLS);
  const requests = rig.takeRequests();
  const { charged, writes, all } = trafficOf(requests);
  figures.push(
    { name: 'Charged requests', value: charged, ...goals.charged },
    { name: 'Writes among them', value: writes, ...goals.writes },
    { name: 'All requests', value: all },
    { name: 'Agent runs', value: rig.world.agents.runs.length, ...goals.runs },
  );
  return { figures, requests };
}

function fileAndMerge(count: number, options: RigOptions, goals: Goals): Promise<Result> {
  return withRig(options, (rig) =>
    measure(rig, goals, async (pinged) => {
      const issues = Array.from({ length: count }, () => rig.world.file());
      for (const issue of issues) await rig.until(() => isPinged(issue));
      pinged();
      for (const issue of issues) await issue.merge();
      for (const issue of issues) await rig.until(() => isDone(issue));
    }),
  );
}

function pollsToPing(): Promise<number> {
  return withRig(TIMED, async (rig) => {
    await rig.serve();
    let issue: IssueView | undefined;
    return rig.pollsNeeded(
      () => (issue = rig.world.file()),
      () => issue && isPinged(issue),
    );
  });
}

const splitInThree: Script = ({ role, issue }) =>
  role === 'decomposer' && issue === 1 ? splitManifest([[], [0], [1]]) : undefined;

export const journeys: readonly Scenario[] = [
  {
    name: 'one',
    title: 'One issue',
    async run() {
      const { figures, requests } = await fileAndMerge(1, TIMED, {
        ping: { target: 4.4, reference: 8.8 },
        seconds: { reference: 11 },
        charged: { target: 80, reference: 166 },
        writes: { target: 40, reference: 25 },
        runs: { reference: 4 },
      });
      const polls = { name: 'Polls that the ping waits for', value: await pollsToPing(), target: 1, reference: 5 };
      return { figures: [polls, ...figures], requests };
    },
  },
  {
    name: 'children',
    title: 'Three chained children',
    run: () =>
      withRig({ ...TIMED, script: splitInThree }, (rig) => {
        const goals = {
          seconds: { reference: 36 },
          charged: { target: 330, reference: 751 },
          writes: { reference: 88 },
          runs: { reference: 10 },
        };
        return measure(rig, goals, async () => {
          const parent = rig.world.file();
          for (const index of [0, 1, 2]) {
            await rig.until(() => parent.children[index]?.pings.length);
            await parent.child(index).merge();
          }
          await rig.until(() => isDone(parent));
        });
      }),
  },
  {
    name: 'burst',
    title: '20 issues at once',
    run() {
      const settings = { ...TIMED.settings, MAX_PARALLEL_ISSUES_GLOBAL: '4', MAX_PARALLEL_ISSUES_PER_REPO: '4' };
      return fileAndMerge(
        20,
        { ...TIMED, settings, script: () => sleep(300, undefined) },
        {
          seconds: { target: 60, reference: 141 },
          charged: { target: 1600, reference: 4051 },
          writes: { reference: 524 },
          runs: { reference: 84 },
        },
      );
    },
  },
  {
    name: 'one-app',
    title: 'One issue, as an App',
    run: () => fileAndMerge(1, { ...TIMED, asApp: true }, {}),
  },
  {
    name: 'one-default',
    title: 'One issue, default settings',
    run: () => fileAndMerge(1, { ...TIMED, settings: DEFAULT_SETTINGS }, { charged: { reference: 233 } }),
  },
];
