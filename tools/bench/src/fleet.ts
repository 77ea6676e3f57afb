// Compares three hosts with one, on agents that mostly wait: node --import tsx tools/bench/src/fleet.ts
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Fleet } from '@org/testing-fleet';

const TARGET = 2.5;
const PATIENCE_MS = 3_600_000;
/** A pass that has written is followed by one more, a minute later. */
const CALMING_MS = 70_000;
const IDLE_MS = 60_000;
/** What a hosted Temporal charges for. */
const ACTIONS = /UPDATE_ACCEPTED|ACTIVITY_TASK_SCHEDULED|TIMER_STARTED|EXECUTION_STARTED|SIGNALED|PROPERTIES_MODIFIED/;

const { values } = parseArgs({
  options: {
    issues: { type: 'string', default: '30' },
    slots: { type: 'string', default: '1' },
    wait: { type: 'string', default: '4' },
  },
});
for (const [name, value] of Object.entries(values)) {
  if (!/^[1-9]\d*$/.test(value)) throw new Error(`--${name} takes a whole number above 0.`);
}

/** Gives the seconds from the first agent's start to the last ready ping. One host alone does without Temporal. */
async function measure(names: readonly string[]): Promise<number> {
  let began: number | undefined;
  const fleet = await Fleet.create(names, {
    settings: {
      MAX_PARALLEL_ISSUES_GLOBAL: values.slots,
      MAX_PARALLEL_ISSUES_PER_REPO: values.issues,
      PICKUP_BACKLOG_LIMIT: values.issues,
      POLL_INTERVAL: undefined,
      GITHUB_SETTLE_SECONDS: undefined,
      ...(names.length === 1 && { TEMPORAL_ADDRESS: undefined }),
    },
    async script() {
      began ??= performance.now();
      return sleep(Number(values.wait) * 1000, undefined);
    },
  });
  try {
    const { world, hosts } = fleet;
    const issues = Array.from({ length: Number(values.issues) }, () => world.file());
    await fleet.start();
    for (const issue of issues) await fleet.until(() => issue.pings.length > 0, PATIENCE_MS);
    const seconds = (performance.now() - (began ?? 0)) / 1000;

    const twice = issues.filter(({ pulls, posts }) => pulls.length > 1 || new Set(posts).size < posts.length);
    if (twice.length > 0) throw new Error(`Done twice: ${twice.map(({ number }) => `#${number}`).join(', ')}.`);
    const requests = world.forge.requests.filter(({ kind }) => kind === 'api').length;
    const runs = hosts.map((host) => host.runs.length).join(' + ');
    console.log(`${names.length} host(s): ${seconds.toFixed(0)} s, ${runs} runs, ${requests} requests to GitHub`);
    if (names.length > 1) await countActions(fleet);
    return seconds;
  } finally {
    await fleet.close();
  }
}

async function countActions({ temporal }: Fleet): Promise<void> {
  const done = Date.now();
  await sleep(CALMING_MS + IDLE_MS);
  const events = (await temporal.histories()).flat() as { eventType: string; eventTime: string }[];
  const times = events.filter(({ eventType }) => ACTIONS.test(eventType)).map(({ eventTime }) => Date.parse(eventTime));
  const perIssue = times.filter((time) => time <= done).length / Number(values.issues);
  const idle = times.filter((time) => time > done + CALMING_MS && time <= done + CALMING_MS + IDLE_MS).length;
  console.log(`Temporal: ${perIssue.toFixed(0)} actions an issue, and ${idle} a minute while all await review`);
}

console.log(`${values.issues} issues, ${values.slots} slot(s) a host, agents that wait ${values.wait} s`);
const three = await measure(['ash', 'birch', 'cedar']);
const ratio = (await measure(['ash'])) / three;
console.log(`Three hosts have ${ratio.toFixed(2)} times the throughput of one. The target is ${TARGET}.`);
process.exitCode = ratio >= TARGET ? 0 : 1;
