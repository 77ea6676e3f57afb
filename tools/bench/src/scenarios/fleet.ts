import { setTimeout as sleep } from 'node:timers/promises';
import { Fleet } from '@org/testing-fleet';
import type { Figure, RunOptions, Scenario } from '../scenario.ts';
import { trafficOf } from '../traffic.ts';

/** Three hosts should have 2.5 times the throughput of one. */
const TARGET_PERCENT = 40;
const PATIENCE_MS = 3_600_000;
/** A pass that has written is followed by one more, a minute later. */
const CALMING_MS = 70_000;
const IDLE_MS = 60_000;
/** What a hosted Temporal charges for. */
const ACTIONS = /UPDATE_ACCEPTED|ACTIVITY_TASK_SCHEDULED|TIMER_STARTED|EXECUTION_STARTED|SIGNALED|PROPERTIES_MODIFIED/;

/** The first figure is the time. One host alone does without Temporal. */
async function measure(names: readonly string[], load: RunOptions): Promise<[Figure, ...Figure[]]> {
  let began: number | undefined;
  const fleet = await Fleet.create(names, {
    settings: {
      MAX_PARALLEL_ISSUES_GLOBAL: String(load.slots),
      MAX_PARALLEL_ISSUES_PER_REPO: String(load.issues),
      PICKUP_BACKLOG_LIMIT: String(load.issues),
      POLL_INTERVAL: undefined,
      GITHUB_SETTLE_SECONDS: undefined,
      ...(names.length === 1 && { TEMPORAL_ADDRESS: undefined }),
    },
    async script() {
      began ??= performance.now();
      return sleep(load.wait * 1000, undefined);
    },
  });
  try {
    const { world, hosts } = fleet;
    const issues = Array.from({ length: load.issues }, () => world.file());
    await fleet.start();
    for (const issue of issues) await fleet.until(() => issue.pings.length > 0, PATIENCE_MS);
    const seconds = (performance.now() - (began ?? 0)) / 1000;

    const twice = issues.filter(({ pulls, posts }) => pulls.length > 1 || new Set(posts).size < posts.length);
    if (twice.length > 0) throw new Error(`Done twice: ${twice.map(({ number }) => `#${number}`).join(', ')}.`);
    const runs = hosts.map((host) => host.runs.length).join(' + ');
    const where = names.length > 1 ? `${names.length} hosts` : 'One host';
    return [
      { name: `${where}: from the first run to the last ping`, value: seconds, unit: 's' },
      { name: `${where}: agent runs, ${runs}`, value: world.agents.runs.length },
      { name: `${where}: all requests`, value: trafficOf(world.forge.requests).all },
      ...(names.length > 1 ? await actionsOf(fleet, load.issues) : []),
    ];
  } finally {
    await fleet.close();
  }
}

async function actionsOf({ temporal }: Fleet, issues: number): Promise<Figure[]> {
  const done = Date.now();
  await sleep(CALMING_MS + IDLE_MS);
  const events = (await temporal.histories()).flat() as { eventType: string; eventTime: string }[];
  const times = events.filter(({ eventType }) => ACTIONS.test(eventType)).map(({ eventTime }) => Date.parse(eventTime));
  const perIssue = times.filter((time) => time <= done).length / issues;
  const idle = times.filter((time) => time > done + CALMING_MS && time <= done + CALMING_MS + IDLE_MS).length;
  return [
    { name: "Temporal's actions for each issue", value: perIssue },
    { name: 'Its actions a minute, while all await review', value: idle },
  ];
}

export const threeHosts: Scenario = {
  name: 'fleet',
  title: 'Three hosts against one (needs Temporal)',
  onlyByName: true,
  async run(load) {
    const three = await measure(['ash', 'birch', 'cedar'], load);
    const one = await measure(['ash'], load);
    const value = (100 * three[0].value) / one[0].value;
    const share = { name: "Three hosts' share of one's time", value, unit: '%', target: TARGET_PERCENT };
    return { figures: [{ name: 'Issues', value: load.issues }, ...one, ...three, share] };
  },
};
