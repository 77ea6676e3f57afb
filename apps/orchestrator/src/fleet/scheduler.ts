import { join } from 'node:path';
import { GITHUB_SETTLE_SECONDS } from '@org/engine';
import { LocalScheduler, type IssueKey, type Limits, type Pass, type Scheduler } from '@org/scheduler';
import { Board } from '@org/telemetry';
import type { Host } from '../host.ts';
import { HOST_NAME } from '../settings.ts';
import { MirroredBoard } from './mirrored-board.ts';
import { loadTemporal } from './sdk.ts';
import { serverIn } from './server.ts';
import { FLEET_LEASE_SECONDS } from './settings.ts';

/** The scheduler that the settings ask for. */
export async function schedulerFor(host: Host, limits: Limits, once: boolean): Promise<(pass: Pass) => Scheduler> {
  const { settings, signal, repositories, redact } = host;
  const server = serverIn(settings);
  if (!server) return (pass) => new LocalScheduler(pass, limits);

  const { TemporalScheduler } = await loadTemporal();
  const log = host.log.channel('fleet');
  const board = new Board(host.logDirectory);
  const titleOf = async ({ repo, issue }: IssueKey): Promise<string> =>
    redact((await repositories.find(({ slug }) => slug === repo)?.github.issue(issue))?.title ?? '');
  const schedulerOf = await TemporalScheduler.join({
    server,
    workflowPath: join(import.meta.dirname, 'fleet-workflow.js'),
    host: settings.get(HOST_NAME),
    limits,
    leaseMs: Math.round(settings.get(FLEET_LEASE_SECONDS) * 1000),
    handoverMs: settings.get(GITHUB_SETTLE_SECONDS) * 1000,
    once,
    board: new MirroredBoard(board, titleOf, (error) => log.debug(`A card was not copied. ${String(error)}`)),
    log,
    signal,
  }).catch((error: Error) => {
    throw new Error(redact(error.message));
  });

  return (pass) => {
    const scheduler = schedulerOf(pass);
    // These may have ended while this host was away, and then nothing else would say so.
    for (const card of board.cards()) {
      if (card.status !== 'ended' && repositories.some(({ slug }) => slug === card.repo)) scheduler.hint(card);
    }
    return scheduler;
  };
}
