import { POLL_INTERVAL, serve } from '@org/engine';
import { LocalScheduler, type Limits, type Pass, type Scheduler } from '@org/scheduler';
import type { Host } from './host.ts';
import { sourceUpdate } from './self-update.ts';
import { GITHUB_PACING, MAX_PARALLEL_GLOBAL, MAX_PARALLEL_PER_REPO, SELF_UPDATE, SOURCE_BRANCH } from './settings.ts';

const POLLS_PER_UPDATE_CHECK = 6;

export async function serveCommand(host: Host, once: boolean): Promise<number> {
  const { settings, repositories } = host;
  const updated = new AbortController();
  const scheduler = (pass: Pass): Scheduler => {
    const local = new LocalScheduler(pass, limitsOf(host));
    if (!once && settings.get(SELF_UPDATE)) void stepAsideForUpdate(host, local).then(() => updated.abort());
    return local;
  };
  const signal = AbortSignal.any([host.signal, updated.signal]);
  const allServed = await serve({ repositories, scheduler, once, signal, paced: settings.get(GITHUB_PACING) });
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
