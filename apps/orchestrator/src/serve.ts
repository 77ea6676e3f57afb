import { POLL_INTERVAL, serve, type Wake } from '@org/engine';
import type { Limits, Pass, Scheduler } from '@org/scheduler';
import { serveBesideDaemon } from './dashboard/beside-daemon.ts';
import { schedulerFor } from './fleet/scheduler.ts';
import { TEMPORAL_ADDRESS } from './fleet/settings.ts';
import type { Host } from './host.ts';
import { keepRecords } from './records/upkeep.ts';
import { sourceUpdate } from './self-update.ts';
import { MAX_PARALLEL_GLOBAL, MAX_PARALLEL_PER_REPO, SELF_UPDATE, SOURCE_BRANCH } from './settings.ts';
import { listenForWebhooks } from './webhooks/listen.ts';

const POLLS_PER_UPDATE_CHECK = 6;

export async function serveCommand(host: Host, once: boolean): Promise<number> {
  const { settings, repositories } = host;
  const updated = new AbortController();
  const makeScheduler = await schedulerFor(host, limitsOf(host), once);
  const scheduler = (pass: Pass): Scheduler => {
    const made = makeScheduler(pass);
    if (!once && settings.get(SELF_UPDATE)) void stepAsideForUpdate(host, made).then(() => updated.abort());
    return made;
  };
  let wake: Wake | undefined;
  if (!once) await Promise.all([serveBesideDaemon(host), listenForWebhooks(host, (...news) => wake?.(...news))]);
  const endUpkeep = keepRecords(host);
  const allServed = await serve({
    repositories,
    scheduler,
    inFleet: settings.get(TEMPORAL_ADDRESS) !== undefined,
    once,
    signal: AbortSignal.any([host.signal, updated.signal]),
    wakeUps: (given) => (wake = given),
  });
  await endUpkeep();
  return allServed || updated.signal.aborted ? 0 : 1;
}

function limitsOf({ settings, targets }: Host): Limits {
  return {
    global: settings.get(MAX_PARALLEL_GLOBAL),
    perRepository(repo) {
      const target = targets.find(({ slug }) => slug === repo);
      return target?.limit ?? (target?.settings ?? settings).get(MAX_PARALLEL_PER_REPO);
    },
  };
}

/** Waits for idleness too, since a run that is stopped has to be paid for again. */
async function stepAsideForUpdate({ home, settings, log, signal }: Host, scheduler: Scheduler): Promise<void> {
  const everyMs = settings.get(POLL_INTERVAL) * 1000 * POLLS_PER_UPDATE_CHECK;
  await sourceUpdate(home, settings.get(SOURCE_BRANCH), everyMs, log, signal);
  if (!signal.aborted) log.info('The source has been updated. Stopping as soon as nothing is running.');
  await scheduler.idle();
}
