import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Board, livePath, writeHealth } from '@org/telemetry';
import { prune } from '@org/telemetry/jsonl';
import type { Host } from '../host.ts';
import { attempter, complain } from './attempts.ts';
import { ANALYTICS_RETENTION_DAYS, TRAJECTORY_RETENTION_DAYS } from './settings.ts';

const HEARTBEAT_MS = 60_000;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const WEEK_MS = 7 * DAY_MS;

/** Keeps `health.json` current, and prunes the records every hour. The function that it gives ends the upkeep. */
export function keepRecords(host: Host): () => Promise<void> {
  const { records, logDirectory } = host;
  const attempt = attempter(host.log);
  const publish = (stopped?: true): void => {
    const health = records.health();
    attempt('health.json was not written', () =>
      writeHealth(logDirectory, { ...health, stopped: stopped && health.at }),
    );
  };
  records.pulse.follow(
    host.targets.map(({ slug }) => slug),
    publish,
  );
  publish();
  const heartbeat = setInterval(publish, HEARTBEAT_MS).unref();

  const ended = new AbortController();
  const pruning = (async () => {
    do {
      attempt('Ended issues were not cleared', () => clearEnded(host));
      await pruneFiles(host);
    } while (await sleep(HOUR_MS, true, { signal: ended.signal }).catch(() => false));
  })();

  return async () => {
    ended.abort();
    // A prune is seen through, or `serve --once` would never finish one. A signal cuts it short.
    await pruning;
    clearInterval(heartbeat);
    publish(true);
  };
}

async function pruneFiles({ records: { paths }, settings, log, signal }: Host): Promise<void> {
  const files = [
    { path: paths.analytics, days: settings.get(ANALYTICS_RETENTION_DAYS) },
    { path: paths.trajectories, days: settings.get(TRAJECTORY_RETENTION_DAYS) },
  ];
  for (const { path, days } of files) {
    // The audit log is never pruned, even if it has been given the same file.
    if (path === undefined || path === paths.audit || days <= 0) continue;
    try {
      const removed = await prune(path, Date.now() - days * DAY_MS, signal);
      if (removed > 0) log.channel('events').info(`Pruned ${path}: ${removed} past the retention of ${days} days.`);
    } catch (error) {
      complain(log, `${path} was not pruned`, error);
    }
  }
}

/** Removes the week-old cards of ended issues and unserved repositories, and the live files that are as old and have no card. */
function clearEnded({ logDirectory, targets }: Host): void {
  const cutoff = Date.now() - WEEK_MS;
  const board = new Board(logDirectory);
  const wanted = new Set<string>();
  for (const { repo, issue, status, at } of board.cards()) {
    const isOver = status === 'ended' || !targets.some(({ slug }) => slug === repo);
    if (isOver && Date.parse(at) < cutoff) board.drop(repo, issue);
    else wanted.add(livePath(logDirectory, repo, issue));
  }
  const folder = dirname(livePath(logDirectory, '', 0));
  for (const path of existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []) {
    if (!wanted.has(path) && statSync(path).mtimeMs < cutoff) rmSync(path, { force: true });
  }
}
